const BITS = {
  Administrator: 1n << 3n,
  "View Channel": 1n << 10n,
  "Send Messages": 1n << 11n,
  "Create Public Threads": 1n << 35n,
  "Send Messages in Threads": 1n << 38n,
};

export type Permission = keyof typeof BITS;

export interface Guild {
  id: string;
  roles: { id: string; permissions: string }[];
}

export interface Member {
  user: { id: string };
  roles: string[];
}

export interface Overwrite {
  id: string;
  allow: string;
  deny: string;
}

const combine = (sets: string[]): bigint => sets.reduce((all, set) => all | BigInt(set), 0n);

/** Discord's REST API does not say what a bot may do in a channel, so it is worked out in Discord's order. */
export function findMissingPermissions(
  needed: Permission[],
  guild: Guild,
  member: Member,
  overwrites: Overwrite[],
): Permission[] {
  // The role @everyone has the server's own id.
  const roles = guild.roles.filter(({ id }) => id === guild.id || member.roles.includes(id));
  let granted = combine(roles.map(({ permissions }) => permissions));
  if (granted & BITS.Administrator) return [];
  for (const ids of [[guild.id], member.roles, [member.user.id]]) {
    const applied = overwrites.filter(({ id }) => ids.includes(id));
    granted =
      (granted & ~combine(applied.map(({ deny }) => deny))) | combine(applied.map(({ allow }) => allow));
  }
  return needed.filter((permission) => !(granted & BITS[permission]));
}
