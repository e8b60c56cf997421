import { mkdir, mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { findProgram } from "../../config/agent-needs.ts";
import { listOwnVariables } from "../../config/agent-kinds/shared.ts";
import type { Assistant, AssistantSeat } from "../../config/agent-kinds/assistant.ts";
import type { Env } from "../../config/settings.ts";
import type { Consultation, Failure, Reply } from "../consultation.ts";
import { citeOutput } from "../replies/output.ts";
import { runCommand } from "../run-command.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import type { Driver } from "./driver.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { LEFT_OUT, offerFiles } from "./readable-files.ts";

const DRIVERS: Record<Assistant, Driver> = { claude, codex, gemini, opencode };

/** Some assistants print every file that they read, as an event. */
const MAX_OUTPUT_BYTES = 32 * 1024 * 1024;

/** Each broken reply is paid for, and opencode would ask again many times a second until its time is up. */
const MOST_BROKEN_REPLIES = 3;

/** Assistants run `git status`, which would otherwise rewrite the index, and start a monitor that the repository names. */
const QUIET_GIT = {
  GIT_OPTIONAL_LOCKS: "0",
  GIT_CONFIG_COUNT: "1",
  GIT_CONFIG_KEY_0: "core.fsmonitor",
  GIT_CONFIG_VALUE_0: "false",
};

function explainError(
  { assistant, model }: AssistantSeat,
  error: string,
  given: number | undefined,
): Failure {
  // Not all of them give the status apart from their words.
  const status = given ?? Number(/\bstatus:? (\d{3})\b/i.exec(error)?.[1]);
  const said = citeOutput(": ", error);
  if (
    status === 401 ||
    /not logged in|auth method|(?:invalid|incorrect|missing).{0,40}api[ _]key|api key (?:not valid|is missing|expired)/i.test(
      error,
    )
  ) {
    // The assistant's words are left out, since they often quote both ends of the key.
    const reason = `${assistant} is not signed in, or its key was refused. Sign in to ${assistant}, or check its key`;
    return { reason, retry: "never" };
  }
  if (status === 404 || /model.{0,200}(?:not.?found|does not exist|is not supported)/i.test(error))
    return {
      reason: `${assistant} does not know the model ${model ?? "that it is set to use"}${said}`,
      retry: "never",
    };
  if (/per.?day|daily quota/i.test(error) && !/try again in/i.test(error))
    return { reason: `The daily quota of ${assistant} is used up${said}`, retry: "never" };
  if (/prompt is too long|context.(?:length|window)/i.test(error))
    return { reason: `The bulletin and what ${assistant} read do not fit its model${said}`, retry: "never" };
  return { reason: `${assistant} failed${said}`, retry: status === 429 ? "when_allowed" : "soon" };
}

/** Runs the assistant once. It can read the ordinary files of `cwd`, or with none an empty folder, and can write nowhere. */
export async function askAssistant(
  seat: AssistantSeat,
  inherited: Env,
  cwd: string | undefined,
  { role, prompt, schema, limitMs, signal, mask }: Consultation,
): Promise<Reply> {
  const driver = DRIVERS[seat.assistant];
  // An administrator's hooks can run even in a seat. This tells ours to stand aside.
  const env = { ...inherited, ...QUIET_GIT, ...listOwnVariables(seat), BULLETIN_SEAT: "1" };
  const program = findProgram(seat.assistant, env) ?? seat.assistant;
  const asked = cwd && (await realpath(cwd).catch(() => null));
  if (asked === null) {
    const reason = `${seat.assistant} cannot open the folder ${cwd}. Check that it is still there`;
    return { text: "", failure: { reason, retry: "soon" } };
  }

  const temporary = await realpath(await mkdtemp(join(tmpdir(), "bulletin-seat-")));
  try {
    const scratch = join(temporary, "empty");
    await mkdir(scratch);
    const run = { env, limitMs, signal, mask, maxBytes: MAX_OUTPUT_BYTES };
    const inTime = AbortSignal.any([signal, AbortSignal.timeout(Math.ceil(limitMs))]);
    const folder = asked && (await offerFiles(asked, join(temporary, "copy"), env, inTime));
    const original = folder === asked ? undefined : asked;
    const copied = original
      ? ` That is a copy of ${JSON.stringify(original)}, which you cannot open. It leaves out ${LEFT_OUT}.`
      : "";
    const place = folder
      ? `The files in question are in ${JSON.stringify(folder)}.${copied} Read what you need there. You cannot change them.`
      : "You have no files to read.";
    const input = `${role}\n${place}\n\n${prompt}`;
    const launch = await driver.launch({
      folder: folder ?? scratch,
      original,
      scratch,
      program,
      input,
      model: seat.model,
      schema,
      env,
      async saveFile(name, text) {
        const path = join(temporary, name);
        await mkdir(dirname(path), { recursive: true });
        await writeFile(path, text);
        return path;
      },
      query: (args) => runCommand({ ...run, argv: [program, ...args], input: "", cwd: scratch }),
    });
    const stuck = new AbortController();
    let brokenReplies = 0;
    const output = await runCommand({
      ...run,
      signal: AbortSignal.any([signal, stuck.signal]),
      onLine(line) {
        if (driver.reportsBrokenReply?.(line) && ++brokenReplies >= MOST_BROKEN_REPLIES) stuck.abort();
      },
      argv: [program, ...launch.args],
      input,
      cwd: launch.cwd,
      env: { ...env, ...launch.env },
    });
    const log = launch.log ? await readFile(launch.log, "utf8") : "";
    const { error, status, ...reply } = driver.read(output, log);
    if (stuck.signal.aborted) {
      const reason = `${seat.assistant} failed: its model's replies kept breaking off, so it was stopped`;
      return { ...reply, failure: { reason, retry: "soon" } };
    }
    if (error !== undefined) return { ...reply, failure: explainError(seat, mask(error), status) };
    return { ...reply, failure: output.failure === null ? null : { reason: output.failure, retry: "soon" } };
  } finally {
    await rm(temporary, { recursive: true, force: true });
  }
}
