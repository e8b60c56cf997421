import { integer } from "../../board/arguments/fields.ts";
import { sentences } from "../../account/phrases.ts";
import { hasOutcome } from "../../account/state.ts";
import type { Board, Caller } from "../../board/board.ts";
import { call, type OperationName, type ResultFor } from "../../board/call.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { threadUrl } from "../../chat/alerts/write-alert.ts";
import { formatHeading, stateLine } from "../../chat/content/card.ts";
import { listMessage, showMessage } from "../../chat/content/listing.ts";
import { idWord } from "../../chat/content/outcome.ts";
import { command, label, line, type Message, quote } from "../../chat/format/message.ts";
import { type Format, split } from "../../chat/format/split.ts";
import { BulletinError } from "../../common/errors.ts";
import { DEFAULT_BOARD } from "../../config/settings.ts";
import { findByIds } from "../../store/find-bulletins.ts";
import { SUBCOMMANDS, readCommand, type Request } from "./read-command.ts";

const PARTS_PER_PAGE = 3;
const DEAD_LETTERS_SHOWN = 10;

export interface Session {
  board: Board;
  caller: Caller;
  threadBulletinId: string | null;
  format: Format;
}

const HELP: Message = {
  title: "/bulletin",
  blocks: [
    ...Object.entries(SUBCOMMANDS).map(([name, { usage }]) => command(`/bulletin ${name} ${usage}`)),
    line("Inside a bulletin's thread, leave the ID out. Elsewhere its last four digits will do."),
  ],
};

async function perform<Name extends OperationName>({ board, caller }: Session, name: Name, args: object) {
  const result = await call(board, name, args, caller);
  if (result.status === "error") throw new BulletinError(result.code, result.message);
  return result as Extract<ResultFor<Name>, { status: "ok" }>;
}

async function read(session: Session, bulletinId: unknown) {
  const [bulletin] = (await perform(session, "list", { bulletinId })).bulletins;
  if (bulletin && "body" in bulletin) return bulletin as FullBulletin;
  throw new Error("A bulletin that is asked for by id comes in full.");
}

async function show(session: Session, { bulletinId, page = 1 }: Request["args"]): Promise<Message[]> {
  const detail = await read(session, bulletinId);
  const url = await session.board.store.read(async (tx) => {
    const [found] = await findByIds(tx, [detail.id], null);
    return found ? threadUrl(tx, found.seq) : null;
  });
  const parts = split(showMessage(detail, url), session.format);
  const pages = Math.ceil(parts.length / PARTS_PER_PAGE);
  const number = integer("", pages).read(page, "--page");
  const next = {
    title: `Page ${number} of ${pages}`,
    blocks: [command(`/bulletin show ${idWord(detail.id)} --page ${number + 1}`)],
  };
  return [
    ...parts.slice((number - 1) * PARTS_PER_PAGE, number * PARTS_PER_PAGE),
    ...(number < pages ? [next] : []),
  ];
}

async function list(session: Session, { act: { flags: declared }, args }: Request): Promise<Message> {
  const { bulletins, nextCursor, morning } = await perform(session, "list", args);
  const next: Request["args"] = { ...args, cursor: nextCursor };
  const flags = declared
    .filter(({ name }) => name in next)
    .map(({ name, flag, input }) => (input === "switch" ? `--${flag}` : `--${flag} ${String(next[name])}`));
  return listMessage(bulletins, nextCursor && `/bulletin list ${flags.join(" ")}`, morning);
}

async function outbox(session: Session, { args }: Request): Promise<Message> {
  const { message, dead } = await perform(session, "outbox", { limit: DEAD_LETTERS_SHOWN, ...args });
  const letters = dead.flatMap(({ id, kind, bulletinId, error }) => [
    label(`${id}: ${kind} ${bulletinId ?? ""}`),
    quote(error ?? ""),
  ]);
  return {
    title: message,
    blocks: [...letters, ...(dead.length > 0 ? [command("/bulletin resend --all")] : [])],
  };
}

async function act(session: Session, { act: { operation }, args }: Request): Promise<Message> {
  // `#2` is the second option. If the options have changed since, so has the revision, and the ruling is refused.
  const [, number] = /^#(\d+)$/.exec(String(args.choice)) ?? [];
  const choice = number && (await read(session, args.bulletinId)).options[Number(number) - 1];
  const result = await perform(session, operation, choice ? { ...args, choice } : args);
  if (!("bulletinId" in result)) return { title: "Done", blocks: [line(result.message)] };
  const bulletin = await read(session, result.bulletinId);
  // Once there is an outcome, an act's message opens with all of it, and the thread gets that.
  const brief =
    "done" in result && hasOutcome(bulletin) ? sentences(result.done, result.warning) : result.message;
  const said = operation === "post" ? quote(result.message) : line(brief);
  return { title: formatHeading(bulletin), blocks: [said, line(stateLine(bulletin))] };
}

/** In a bulletin's thread it means that bulletin's board, so that a private board's rule stays there. */
async function remember(session: Session, { args }: Request): Promise<Message> {
  const { threadBulletinId: id } = session;
  // Where others read the reply, it lists one board's rules and not every board's.
  const otherwise = session.caller.isOverheard ? DEFAULT_BOARD : undefined;
  const board = args.board ?? (id === null ? otherwise : (await read(session, id)).board);
  const { message } = await perform(session, "remember", { ...args, board });
  return { title: "House rules", blocks: [quote(message)] };
}

/** Does what was typed after `/bulletin`, and gives the reply in parts. A refusal is thrown. */
export async function runCommand(session: Session, typed: string): Promise<Message[]> {
  const { board, threadBulletinId, format } = session;
  if (/^\s*(help|--help|\?)\s*$/i.test(typed)) return split(HELP, format);
  const isBulletin = async (id: string) =>
    (await board.store.read((tx) => findByIds(tx, [id], null))).length > 0;
  const request = await readCommand(typed, { threadBulletinId, isBulletin });
  if (request.name === "show") return show(session, request.args);
  if (request.name === "remember") return split(await remember(session, request), format);
  if (request.act.operation === "list") return split(await list(session, request), format);
  return split(await (request.name === "outbox" ? outbox(session, request) : act(session, request)), format);
}
