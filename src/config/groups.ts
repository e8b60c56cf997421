import { normalize } from "../core/normalize.ts";

export type Groups = ReadonlyMap<string, readonly string[]>;

export const AGENT_ID_RULE = 'up to 64 letters, digits, "-", "_" or ".", starting with a letter or digit';

export const isAgentId = (text: string): boolean => /^[a-z0-9][a-z0-9_.-]{0,63}$/i.test(text);

/** The form in which names are compared: letter case, full width and invisible characters make no difference. */
export const foldName = (name: string): string =>
  normalize(name.replace(/\p{Default_Ignorable_Code_Point}/gu, ""), "NFKC")
    .trim()
    .toLowerCase();

/** Separates names. It includes the commas of East Asian keyboards. */
export const COMMA = /[,，、]/;

/**
 * Turns agents, groups and `*` into unique lower-case ids, in the order named. A group wins over an
 * agent of the same name, except in its own list: `dev: ["dev", "qa"]` holds the agent `dev`.
 */
export function expandNames(
  names: readonly string[],
  groups: Groups,
  knownAgents: Iterable<string>,
): string[] {
  const ids = new Set<string>();
  const opened = new Set<string>();
  const todo = names.map((name) => ({ name: foldName(name), within: "" })).reverse();
  for (let next = todo.pop(); next; next = todo.pop()) {
    const { name, within } = next;
    const members = name === within ? undefined : groups.get(name);
    if (name !== "*" && !members) {
      if (name) ids.add(name);
    } else if (!opened.has(name)) {
      opened.add(name);
      if (members)
        for (const member of members.toReversed()) todo.push({ name: foldName(member), within: name });
      else for (const agent of knownAgents) ids.add(foldName(agent));
    }
  }
  return [...ids];
}

/** The first ring of groups that hold one another, as `[a, b, a]`, or null. */
export function findCycle(groups: Groups): string[] | null {
  const seen = new Set<string>();
  const onPath = new Set<string>();
  // An explicit stack, since a settings file can nest groups deeper than the call stack allows.
  const path = [{ name: "", rest: [...groups.keys()].values() }];
  for (let top = path.at(-1); top; top = path.at(-1)) {
    const step = top.rest.next();
    if (step.done) {
      onPath.delete(top.name);
      path.pop();
      continue;
    }
    const name = foldName(step.value);
    const members = groups.get(name);
    if (!members || name === top.name) continue;
    if (onPath.has(name)) {
      const names = path.map((entry) => entry.name);
      return [...names.slice(names.indexOf(name)), name];
    }
    if (seen.has(name)) continue;
    seen.add(name);
    onPath.add(name);
    path.push({ name, rest: members.values() });
  }
  return null;
}
