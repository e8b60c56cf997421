import { paragraphs } from "../account/phrases.ts";
import { gist } from "../account/quotes.ts";
import { duration, millisecondsOf } from "../board/arguments/fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { resolveHome } from "../config/home.ts";
import { actsAsPoster } from "../config/outside-agents.ts";
import { protocolOf } from "../core/protocols/index.ts";
import { awaitOutcome, type Waiting } from "../gate/await-outcome.ts";
import { judgeOutcome, type Uncounted } from "../gate/judge-outcome.ts";
import { isAmendedAway, type Terms } from "../gate/terms.ts";
import { exitCodeOf, interruptibly } from "./interrupt.ts";
import { EXIT } from "./program.ts";
import { renderBulletin } from "./render/bulletin.ts";
import { oneLine, progressLine, quoted, shellWord } from "./render/words.ts";
import type { Session } from "./session.ts";
import { noteUndelivered } from "./undelivered.ts";

export const GATE_HELP = `
It returns as soon as the bulletin no longer waits on its subscribers or, with --for, when it closes or that
time is up. A review that comes back to you ends the wait, even with --for.
Agents that are still running then get a minute at most to end, and never past --for.
Exit codes: 0 approved, 3 closed without approval (advice included) or with another text or option approved,
4 still open. A vote among options exits 0 only with --choice or --any-choice.`;

export const CHOICE_FLAG = ["--choice <option>", "exit 0 only if this option wins"] as const;
export const ANY_CHOICE_FLAG = ["--any-choice", "exit 0 whichever option wins"] as const;

export const readPatience = (given: string | undefined): number | undefined =>
  given === undefined ? undefined : millisecondsOf(duration("").read(given, "--for"));

/** A command to paste, on the same mailroom as this one. */
export function formatInvocation({ board, io, remote }: Session, command: string): string {
  const isUsual = remote || (!io.env.BULLETIN_URL && board.home === resolveHome(undefined, io.env));
  return `bulletin ${command}${isUsual ? "" : ` --home ${shellWord(board.home)}`}`;
}

function formatChoice({ choice, anyChoice }: Terms): string {
  if (choice !== undefined) return ` --choice ${shellWord(choice)}`;
  return anyChoice ? " --any-choice" : "";
}

function explainPickUp(session: Session, { id, revision }: FullBulletin, terms: Terms): string {
  const chosen = formatChoice(terms);
  const [wait, retry] = [`wait ${shellWord(id)} --revision ${revision}${chosen}`, `retry ${shellWord(id)}`];
  return (
    `Stopped. The answers so far are kept. To pick it up again: ${formatInvocation(session, wait)}\n` +
    `If its deadline has passed by then, or an agent stays failing, first run: ${formatInvocation(session, retry)}`
  );
}

const plain = (text: string): string => quoted(text, (_, same) => same);

function warnOfUncounted(bulletinId: string, { agentId, quote }: Uncounted): string {
  const warning = `Warning: ${agentId} said something that was not counted.`;
  return quote
    ? `${warning}\n  ${oneLine(quote.heading)}\n${plain(quote.text)}`
    : `${warning} An operator can read it with: bulletin show ${bulletinId}`;
}

const EXIT_CODES = { passed: EXIT.done, refused: EXIT.notApproved, open: EXIT.stillOpen };

function stateVerdict({ approved, status, resolution, openConditions }: FullBulletin): string {
  if (approved) return "Approved.";
  if (resolution === "advised") return "Advice, which is no approval.";
  return status === "open" || openConditions > 0 ? "Not approved yet." : "Not approved.";
}

/** Whoever used `ask` changes the files and asks again, so the other ways to settle it are only pointed to. */
function offerAskingAgain(session: Session, { id, status, attachments }: FullBulletin, terms: Terms) {
  if (status === "closed" || attachments.length === 0) return undefined;
  const input = terms.material?.sources.input ? " -" : "";
  const material = session.remote ? ", with the same material" : "";
  return [
    `After a change, or to wake a silent seat${material}: ${formatInvocation(session, `ask --again ${shellWord(id)}${formatChoice(terms)}${input}`)}`,
    `For the other ways: ${formatInvocation(session, `show ${shellWord(id)}`)}`,
  ];
}

async function report(session: Session, bulletinId: string, terms: Terms): Promise<number> {
  const { result, verdict, mismatch, lateObjections, uncounted } = await judgeOutcome(
    session,
    bulletinId,
    terms,
  );
  const [bulletin] = result.bulletins;
  session.print(
    { ...result, ...(mismatch && { message: mismatch.message, mismatch: mismatch.reason }) },
    ({ message, bulletins }, paint) =>
      paragraphs(
        mismatch ? paint("red", message) : terms.material && paint("bold", stateVerdict(bulletins[0])),
        renderBulletin(
          bulletins[0],
          paint,
          [],
          terms.material && offerAskingAgain(session, bulletins[0], terms),
        ),
      ),
  );
  for (const answer of lateObjections) {
    const noun = answer.position === "oppose" ? "objection" : "reservation";
    session.note(
      `Warning: a late ${noun} from ${answer.agentId}, which was not counted:\n${plain(gist(answer))}`,
    );
  }
  for (const each of uncounted) session.note(warnOfUncounted(bulletin.id, each));
  if (!session.remote && protocolOf(bulletin).poster.isWoken && bulletin.waitingOn === "poster") {
    const { createdBy, id } = bulletin;
    const poster = session.board.settings().agents.get(createdBy);
    if (poster && actsAsPoster(poster))
      session.note(
        `To wait while the ${poster.kind} of ${createdBy} takes its turn: bulletin wait ${id} --for 30m`,
      );
  }
  if (mismatch) session.note(mismatch.message);
  return EXIT_CODES[verdict];
}

/** Gives a function that prints a line of progress whenever that line changes. */
function showProgress({ note }: Session, terms: Terms): Waiting["onProgress"] {
  let shown = "";
  return (bulletin) => {
    const amended = isAmendedAway(bulletin, terms)
      ? ". It was amended, so an approval will not pass this gate."
      : "";
    const progress = progressLine(bulletin) + amended;
    if (progress !== shown) note(progress);
    shown = progress;
  };
}

/** Waits with progress on standard error, prints what `show` does, and gives the exit code. */
export async function gate(
  session: Session,
  bulletin: FullBulletin,
  terms: Terms,
  forMs: number | undefined,
  onRead?: Waiting["onRead"],
): Promise<number> {
  if (bulletin.options.length > 0 && terms.choice === undefined && !terms.anyChoice)
    session.note("Without --choice or --any-choice, no winner will pass this gate.");
  if (bulletin.waitingOn === "subscribers" && bulletin.deadline === null)
    session.note(`It was adopted, and no deadline runs until someone acts: bulletin retry ${bulletin.id}`);
  return interruptibly(async (signal) => {
    const [onProgress, onUnreached] = [showProgress(session, terms), () => noteUndelivered(session)];
    await awaitOutcome(session, bulletin, { forMs, signal, onProgress, onRead, onUnreached });
    if (!signal.aborted) return report(session, bulletin.id, terms);
    session.note(explainPickUp(session, bulletin, terms));
    return exitCodeOf(signal);
  });
}
