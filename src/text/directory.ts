import { inline, paragraphs, plural } from "../account/phrases.ts";

/** Whom a caller can ask. */
export interface Directory {
  agents: { id: string; about: string | null; reachable: boolean }[];
  groups: Record<string, string[]>;
}

export const UNREACHABLE = "nothing can wake it";

export const countAgents = ({ agents, groups }: Directory): string =>
  agents.length === 0
    ? 'No agent is known yet. Start the gateway, or list agents under "agents" in the settings.'
    : `${plural(agents.length, "agent")} and ${plural(Object.keys(groups).length, "group")}.`;

/** `shorten` cuts each description, for a result that would be too long. */
export const writeDirectory = ({ agents, groups }: Directory, shorten: (about: string) => string): string =>
  paragraphs(
    agents
      .map(({ id, about, reachable }) => {
        const said = about && shorten(about);
        return `- ${id}${reachable ? "" : ` (${UNREACHABLE})`}${said ? `: ${inline(said)}` : ""}`;
      })
      .join("\n"),
    Object.entries(groups)
      .map(([name, ids]) => `- group ${inline(name)}: ${ids.join(", ")}`)
      .join("\n"),
  );
