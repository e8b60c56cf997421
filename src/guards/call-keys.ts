import { createHash } from "node:crypto";
import { maskSecrets } from "../board/secrets.ts";
import { BulletinError } from "../common/errors.ts";
import { isRecord } from "../config/read-file.ts";
import { blurMasks } from "../core/masks.ts";
import { type CommandKey, commandKeyOf } from "../core/question.ts";
import type { Masking } from "../masking/mask.ts";
import { listHeldCommands } from "./held-commands.ts";
import type { Hold, ToolCall } from "./match.ts";
import type { Command } from "./shell/reading.ts";
import { CAPTIONS } from "./shell/tools.ts";

// What makes two held calls the same: exactly, for a yes, and loosely, for a no.

/** The arguments that hold what is run. */
const COMMANDS = ["command", "cmd", "code", "script", "query", "sql"];
/** These say how long to wait for a call, and not what it does. */
const PACING = /^(timeout|yield|(run_?in_?|is_?)?background)(_?(ms|seconds|secs?|time_?ms))?$/i;
/** Each costs a look-up while other posts wait. */
const MAX_COMMANDS = 200;

export const findCommand = (args: unknown): unknown =>
  isRecord(args) ? COMMANDS.map((name) => args[name]).find(Boolean) : undefined;

function dropCaptions(args: unknown): unknown {
  if (!isRecord(args) || !findCommand(args)) return args;
  return Object.fromEntries(
    Object.entries(args).filter(([name, value]) => !(CAPTIONS.includes(name) && typeof value === "string")),
  );
}

const sortKeys = (_name: string, value: unknown): unknown =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).toSorted(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** Equal for the same call. Calls that differ only in a secret differ here, since their masks do. */
export const exactKeyOfCall = ({ tool, args, cwd }: ToolCall): string =>
  `call/${createHash("sha256")
    .update(JSON.stringify([tool, cwd, dropCaptions(args)], sortKeys))
    .digest("base64url")}`;

/** A call of a tool that is no shell, less its pacing, the spacing of its texts and how a host spells its name. */
function describeLoosely({ tool, args }: ToolCall): string {
  const kept = dropCaptions(args);
  const content = isRecord(kept)
    ? Object.fromEntries(Object.entries(kept).filter(([name]) => !PACING.test(name)))
    : kept;
  return JSON.stringify([tool.replace(/[^\p{L}\p{N}]+/gu, "_"), content], (name, value: unknown) =>
    typeof value === "string" ? value.replace(/2>&1|[\s;]+/g, "") : sortKeys(name, value),
  );
}

/** The holds, with no secret in the parts of a command that identify it. */
export async function blurHolds(holds: readonly Hold[], masking: Masking): Promise<Hold[]> {
  const reading = holds[0]?.reading;
  if (!reading) return [...holds];
  // A hold that blames no one command is identified by all of them.
  const isWhole = holds.some(({ command }) => !command);
  const commands = [
    ...new Set([...holds.flatMap(({ command }) => command ?? []), ...(isWhole ? reading.commands : [])]),
  ];
  const masked = await maskSecrets(
    {
      commands: commands.map(({ words, text, code, elsewhere }) => ({
        words,
        text,
        elsewhere,
        code: code.map((each) => each.text),
      })),
      scripts: reading.scripts.map(({ text, isParsed }) => (isParsed ? "" : text)),
    },
    masking,
  );
  const blurred = new Map<Command | null, Command>(
    commands.map((command, at) => {
      const { words = [], code = [], ...rest } = masked.commands[at] ?? {};
      const given = command.code.map((each, place) => ({ ...each, text: code[place] ?? "" }));
      return [command, { ...command, ...rest, words: words.map(blurMasks), code: given }];
    }),
  );
  const blurredReading = {
    ...reading,
    commands: reading.commands.map((command) => blurred.get(command) ?? command),
    scripts: reading.scripts.map((script, at) => ({ ...script, text: masked.scripts[at] ?? "" })),
  };
  return holds.map((hold) => ({
    ...hold,
    command: blurred.get(hold.command) ?? null,
    reading: blurredReading,
  }));
}

/** One for each held command, or one for a call that is no shell's. Give a masked call, and what `blurHolds` gave. */
export function listLooseKeys(call: ToolCall, holds: readonly Hold[]): CommandKey[] {
  const commands = listHeldCommands(holds);
  if (commands.length === 0) return [commandKeyOf(describeLoosely(call), call.cwd)];
  if (commands.length <= MAX_COMMANDS)
    return commands.map(({ identity, folder }) => commandKeyOf(identity, folder));
  throw new BulletinError(
    "limit_exceeded",
    `The call has ${commands.length} different commands that a guard holds, and one review covers ${MAX_COMMANDS}. Split it into smaller calls.`,
  );
}
