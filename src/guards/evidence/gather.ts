import { realpath } from "node:fs/promises";
import { homedir, hostname } from "node:os";
import type { Board } from "../../board/board.ts";
import { maskingFor, maskSecrets } from "../../board/secrets.ts";
import { messageOf } from "../../common/errors.ts";
import { foldName } from "../../config/groups.ts";
import type { Evidence, EvidenceKind, EvidencePart } from "../../core/evidence.ts";
import { findRepository } from "../../repository/git.ts";
import { showHidden } from "../describe-call.ts";
import { findHolds, type Hold, type ToolCall } from "../match.ts";
import { isWithin } from "./disk/findings.ts";
import { gatherFacts } from "./facts.ts";
import type { Facts, Heard, Talk, TalkAddress } from "./sources.ts";

// Call these outside any transaction. A gatherer that fails or is slow becomes a part that says so.

/** No host waits on a contest, so this only keeps a stuck disk from holding it for good. */
const CONTEST_LIMIT_MS = 10_000;

/** What `Evidence.source` holds. */
interface Source {
  call: Pick<ToolCall, "agentId" | "tool" | "args" | "cwd" | "likelyCwd" | "elsewhere">;
  address: TalkAddress | null;
}

async function within<Value>(limitMs: number, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(new Error("It took too long.")), limitMs);
  const ending = new Promise<never>((_, reject) =>
    late.signal.addEventListener("abort", () => reject(late.signal.reason)),
  );
  try {
    return await Promise.race([ending, work(late.signal)]);
  } finally {
    clearTimeout(timer);
    late.abort();
  }
}

const lacking = (kind: EvidenceKind, source: string, gap: string): EvidencePart => ({
  kind,
  source,
  text: null,
  gap,
});

const unheard = (why: string): Heard => ({
  parts: [lacking("request", "the conversation", why)],
  requestMark: null,
});

const isTalkShown = (holds: readonly Hold[]): boolean => holds.every(({ guard }) => guard.conversation);

async function hear({ talk }: ToolCall, holds: readonly Hold[], limitMs: number): Promise<Heard> {
  if (!isTalkShown(holds))
    return unheard("A guard's settings leave out the request and the agent's tool calls.");
  if (!talk) return unheard("The host gave no way to read it.");
  return within(limitMs, (signal) => talk.read(signal)).catch((error: unknown) =>
    unheard(`It could not be read. ${messageOf(error)}`),
  );
}

/** If they could not all be gathered, `covers` may still have been. */
function findFacts(
  call: ToolCall,
  holds: readonly Hold[],
  limitMs: number,
): Promise<Omit<Facts, "covers"> & { covers: string | null }> {
  let covers: string | null = null;
  return within(limitMs, (signal) => gatherFacts(call, holds, signal, (found) => (covers = found))).catch(
    (error: unknown) => ({
      parts: [lacking("runs", "the disk", `What it runs and touches could not be read. ${messageOf(error)}`)],
      covers,
      tooLong: ["the call itself"],
      falsified: null,
    }),
  );
}

/** Only what an approval is compared with. Null if it could not be gathered. */
export const findCovers = (call: ToolCall, holds: readonly Hold[], limitMs: number): Promise<string | null> =>
  within(
    limitMs,
    (signal) =>
      new Promise<string>((resolve, reject) => {
        gatherFacts(call, holds, signal, resolve).then(({ covers }) => resolve(covers), reject);
      }),
  ).catch(() => null);

const ANY_HOME = /^(?:\/root|(?:[a-z]:)?[\\/](?:home|users)(?:[\\/][^\\/]+)?)$/i;

/** The call's repository, unless a seat that read it would read a home folder or the mailroom. */
async function findSeatFolder(
  { home, env }: Board,
  call: ToolCall,
  holds: readonly Hold[],
): Promise<string | null> {
  const start = holds.find(({ command }) => command?.folder)?.command?.folder ?? call.cwd;
  const found = start === null || call.elsewhere ? null : await findRepository(start, env);
  if (found === null) return null;
  const resolve = (path: string): Promise<string> => realpath(path).catch(() => path);
  const top = await resolve(found);
  const mailroom = await resolve(home);
  const homes = await Promise.all(
    [homedir(), env.HOME, env.USERPROFILE].flatMap((path) => (path ? resolve(path) : [])),
  );
  const isPrivate =
    ANY_HOME.test(top) || isWithin(top, mailroom) || [mailroom, ...homes].some((each) => isWithin(each, top));
  return isPrivate ? null : top;
}

/** All that the reviewers of a held call are shown beside it, with its secrets masked. */
export async function gatherEvidence(
  board: Board,
  call: ToolCall,
  holds: readonly Hold[],
  limitMs: number,
): Promise<{ evidence: Evidence; falsified: Facts["falsified"] }> {
  const [heard, facts, folder] = await Promise.all([
    hear(call, holds, limitMs),
    findFacts(call, holds, limitMs),
    within(limitMs, () => findSeatFolder(board, call, holds)).catch(() => null),
  ]);
  const { agentId, tool, args, cwd, likelyCwd, elsewhere, talk } = call;
  const masked = await maskSecrets(
    {
      // Under its `path`, a text is masked as that kind of file.
      parts: [...heard.parts, ...facts.parts].map(({ source, ...part }) => ({ ...part, path: source })),
      call: { agentId, tool, args, cwd, likelyCwd, elsewhere },
      falsified: facts.falsified,
    },
    maskingFor(board, { kind: "agent", id: foldName(agentId) }),
  );
  const parts = masked.parts.map(({ kind, path, text, gap }) => ({
    kind,
    source: showHidden(path),
    text: text && showHidden(text.replaceAll("\r\n", "\n")),
    gap: gap && showHidden(gap),
  }));
  const { covers, tooLong } = facts;
  const grounds = {
    covers,
    requestMark: heard.requestMark,
    isWhole: tooLong.length === 0,
  };
  const source: Source = { call: masked.call, address: (isTalkShown(holds) && talk?.address) || null };
  return {
    evidence: { parts, grounds, host: hostname(), folder, source: JSON.stringify(source) },
    falsified: masked.falsified,
  };
}

const isFact = ({ kind }: EvidencePart): boolean => kind === "runs" || kind === "touches";

/** For a contest, which comes with no call. `openTalk` gives the conversation, if this process can read that host's. */
export async function gatherAgain(
  board: Board,
  earlier: Evidence,
  openTalk?: (address: TalkAddress) => Talk | undefined,
): Promise<Evidence | null> {
  if (earlier.host !== hostname()) return null;
  const { call: stored, address } = JSON.parse(earlier.source) as Source;
  const call = { ...stored, talk: address ? openTalk?.(address) : undefined };
  const holds = findHolds(board.settings().guards, call);
  if (holds.length === 0) return null;
  const { evidence } = await gatherEvidence(board, call, holds, CONTEST_LIMIT_MS);
  const fresh = { ...evidence, source: earlier.source };
  const { requestMark } = earlier.grounds;
  if (evidence.grounds.requestMark !== null || requestMark === null || !isTalkShown(holds)) return fresh;
  // What the user wrote is still true, although this process cannot read it.
  const parts = [
    ...earlier.parts.filter((part) => !isFact(part)),
    lacking("trail", "the conversation", "It could not be read again, so nothing since the call is shown."),
    ...evidence.parts.filter(isFact),
  ];
  return { ...fresh, parts, grounds: { ...evidence.grounds, requestMark } };
}
