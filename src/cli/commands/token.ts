import { inline, paragraphs, plural } from "../../account/phrases.ts";
import { loadKnownAgents } from "../../board/access/agents.ts";
import { duration, millisecondsOf } from "../../board/arguments/fields.ts";
import type { AddCommands } from "../program.ts";
import type { Session } from "../session.ts";
import { AGENT_ID_RULE, foldName, isAgentId } from "../../config/groups.ts";
import { nearest } from "../../config/nearest.ts";
import { BulletinError, usageError } from "../../common/errors.ts";
import { createToken, listTokens, revokeToken, type TokenRecord } from "../../store/tokens.ts";
import { timeOf } from "../../account/views/summary.ts";
import { declareAccess } from "../declare-command.ts";

interface Flags {
  agent?: string;
  operator?: string;
  expires?: string;
}

const viewOf = ({ id, actor, state, createdAtMs, expiresAtMs }: TokenRecord) => ({
  id,
  kind: actor.kind,
  name: actor.id,
  state,
  createdAt: timeOf(createdAtMs),
  expiresAt: expiresAtMs === null ? null : timeOf(expiresAtMs),
});

async function create(session: Session, { agent, operator, expires }: Flags): Promise<void> {
  session.requireOperator("create a token");
  const typed = (agent ?? operator)?.trim();
  if (typed === undefined || (agent !== undefined && operator !== undefined))
    throw usageError("Say whose token it is, with either --agent ID or --operator NAME.");
  if (!isAgentId(typed))
    throw new BulletinError("invalid_argument", `${inline(typed)} cannot be a name. Use ${AGENT_ID_RULE}.`);
  const lifeMs = expires === undefined ? undefined : millisecondsOf(duration("").read(expires, "--expires"));
  const actor = { kind: agent === undefined ? "operator" : "agent", id: foldName(typed) } as const;
  const { board } = session;
  const { all: known } = await board.store.read((tx) => loadKnownAgents(tx, board, board.settings()));
  const { id, token } = await board.store.write((tx) => createToken(tx, actor, lifeMs));
  const isUnknown = actor.kind === "agent" && known.size > 0 && !known.has(actor.id);
  const message = paragraphs(
    `Token ${id} acts as the ${actor.kind} ${actor.id}. Keep it now: it is not shown again.`,
    isUnknown &&
      `Nobody can subscribe ${actor.id} until it is listed under "agents" in the settings. ` +
        `The nearest known agents are: ${nearest(actor.id, known).join(", ")}.`,
  );
  // Only the token goes to standard output, so that a script can capture it.
  if (!session.json) session.note(message);
  session.print({ status: "ok", message, id, kind: actor.kind, name: actor.id, token }, () => token);
}

async function list(session: Session): Promise<void> {
  session.requireOperator("list tokens");
  const tokens = (await session.board.store.read(listTokens)).map(viewOf);
  const lines = tokens.map(
    ({ id, kind, name, state, createdAt, expiresAt }) =>
      `${id}  ${state.padEnd(7)}  ${kind} ${name}  created ${createdAt}${expiresAt ? `, until ${expiresAt}` : ""}`,
  );
  const message = `${plural(tokens.length, "token")}.`;
  session.print({ status: "ok", message, tokens }, (result) => [result.message, ...lines].join("\n"));
}

async function revoke(session: Session, typed: string): Promise<void> {
  session.requireOperator("revoke a token");
  // A token that has leaked can be given whole: its id is its second part.
  const wanted = foldName(/^bulletin_([\da-f]{12})_/.exec(typed.trim())?.[1] ?? typed);
  const revoked = await session.board.store.write(async (tx) => {
    const matches = (await listTokens(tx)).filter(({ id, actor }) => id === wanted || actor.id === wanted);
    for (const { id } of matches) await revokeToken(tx, id);
    return matches.map(({ id }) => id);
  });
  if (revoked.length === 0)
    throw new BulletinError(
      "unknown_token",
      'No token has that id or holder. "bulletin token list" shows them.',
    );
  session.print({ status: "ok", message: `Revoked ${revoked.join(", ")}.`, revoked });
}

export const addToken: AddCommands = (program, action) => {
  const token = program.command("token").description("create, list and revoke tokens for HTTP and MCP");
  token
    .command("create")
    .description("make a token, and show it once")
    .option("--agent <id>", "it acts as this agent")
    .option("--operator <name>", "it acts as an operator of this name")
    .option("--expires <duration>", "how long it lasts (default: until revoked)")
    .action(action(create));
  declareAccess(token.command("list"), "read")
    .description("list tokens, without their secrets")
    .action(action(list));
  token
    .command("revoke <id-or-name>")
    .description("revoke one token, or all of one holder's, at once")
    .action(action(revoke));
};
