import { join } from "node:path";
import { paragraphs } from "../../account/phrases.ts";
import { localBoard } from "../../board/open/create-board.ts";
import { resolveHome } from "../../config/home.ts";
import { agentsWithWakers } from "../../config/outside-agents.ts";
import type { Env } from "../../config/settings.ts";
import { findHostFolder, HOOK_HOSTS } from "./hosts.ts";
import { listInstalledHooks, readHostSettings } from "./host-settings.ts";
import { joinWords } from "../shell/words.ts";
import { GRACE_MS, holdCall, type Verdict } from "../hold-call.ts";
import { addressTranscript, openTranscript } from "../evidence/talk/transcript.ts";
import type { ToolCall } from "../match.ts";
import { runPanel } from "../../gate/panel.ts";
import { SENDING_MS, sendingAlerts } from "../../service/send-alerts.ts";
import { clean } from "../../common/terminal.ts";
import type { HookProcess } from "./fail-closed.ts";
import { listOwnProgram } from "./own-commands.ts";
import type { Invocation } from "./judge-event.ts";

/** Kept from the timeout, for ending the agents that are still running. */
const MARGIN_MS = 5000;
/** An agent whose answer ended the wait needs a moment to record what it used. */
const LAST_WAKES_MS = 1000;
const PARENT_CHECK_MS = 250;

/** The assistant's settings have the last word, and may have been edited since `--timeout` was written. */
function findTimeoutMs({ hostName, timeoutMs }: Invocation, cwd: string | null, env: Env): number {
  const host = HOOK_HOSTS[hostName];
  const folders = [findHostFolder(host, env), join(env.CLAUDE_PROJECT_DIR ?? cwd ?? ".", host.folder)];
  const files = folders.flatMap((folder) => host.files.map((name) => join(folder, name)));
  const hooks = files.flatMap((file) => {
    try {
      return listInstalledHooks(hostName, readHostSettings(hostName, file));
    } catch {
      // This hook was not started from a file that cannot be read.
      return [];
    }
  });
  return Math.min(timeoutMs, ...hooks.map((each) => each.timeoutMs));
}

const formatProgram = ({ agentId, home }: Invocation): string =>
  joinWords([...listOwnProgram(), "--home", home, "--as", agentId]);

const explainWait = (invocation: Invocation, bulletinId: string): string =>
  "If you have no other work, run this by itself in your shell, in the background or with a long timeout. " +
  "It returns when there is an outcome, and you then repeat the call:\n" +
  `${formatProgram(invocation)} wait ${bulletinId} --for 8h`;

function explainContest(invocation: Invocation, bulletinId: string): string {
  return (
    "Without the bulletin_update tool, run this by itself in your shell, and then repeat the call to get the answer:\n" +
    `${formatProgram(invocation)} contest ${bulletinId} --note 'HOW YOU MET THE OBJECTIONS'`
  );
}

/** Holds a guarded call for as long as the assistant allows. This process wakes its reviewers, and sends what is due. */
export async function awaitBoard(
  call: ToolCall,
  event: Record<string, unknown>,
  invocation: Invocation,
  env: Env,
  { signal, stop, endBy }: HookProcess,
): Promise<Verdict> {
  const timeoutMs = findTimeoutMs(invocation, call.cwd, env);
  endBy(timeoutMs - 1000);
  // A hook that has outlived its assistant must not use up the approval.
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || stop("Its assistant has ended."), PARENT_CHECK_MS).unref();

  // A failure quotes what its agent printed, which can be a sealed answer.
  const warn = (): void => undefined;
  const board = sendingAlerts(localBoard(invocation.home, env, warn));
  const settings = board.settings();
  board.sendDue();
  const wakesAgents = agentsWithWakers(settings.agents).length > 0;
  const panels: ReturnType<typeof runPanel>[] = [];
  function onHeld(bulletinId: string): void {
    if (wakesAgents)
      panels.push(runPanel({ board, env, bulletinId, runsMoves: false, warn, interrupt: signal }));
  }

  const ownHome = board.home === resolveHome(undefined, env) ? undefined : joinWords([board.home]);
  const waitMs = Math.max(0, Math.floor(timeoutMs - GRACE_MS - MARGIN_MS - process.uptime() * 1000));
  const talk = openTranscript(addressTranscript(invocation.hostName, event, env));
  const verdict = await holdCall(board, { ...call, talk }, { waitMs, signal, onHeld, ownHome });
  const limit = signal.aborted ? signal : AbortSignal.timeout(LAST_WAKES_MS);
  // The verdict stands whatever goes wrong here, since an approval is already used.
  await Promise.allSettled(panels.map(async (panel) => (await panel)(limit)));
  const leftMs = signal.aborted ? 0 : timeoutMs - MARGIN_MS - LAST_WAKES_MS - process.uptime() * 1000;
  await board.finishSending(Math.max(0, Math.min(leftMs, SENDING_MS)));
  if (verdict.allowed) return verdict;
  const { reason, contestableId, awaitedId } = verdict;
  const advice = [
    contestableId && explainContest(invocation, contestableId),
    awaitedId && explainWait(invocation, awaitedId),
  ];
  return { allowed: false, reason: clean(paragraphs(reason, ...advice)) };
}
