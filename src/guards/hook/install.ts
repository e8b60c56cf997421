import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { messageOf } from "../../common/errors.ts";
import { invalidSettings, isRecord, readText } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { readShell } from "../shell/read.ts";
import { joinWords, listFlagValues } from "../shell/words.ts";
import { findHostFolder, findHostName, HOOK_HOSTS, type HostName } from "./hosts.ts";
import { listOwnProgram } from "./own-commands.ts";

/** A `bulletin hook` in an assistant's settings. */
export interface InstalledHook {
  /** Its place: the index of its group under the event, and its own in that group. */
  group: number;
  index: number;
  matcher: unknown;
  entry: Record<string, unknown>;
  words: string[];
  agentId: string | undefined;
  home: string | undefined;
  timeoutMs: number;
}

/** Refuses what the assistant would not read, since a hook in such a file would never run. */
function parseHostSettings(name: HostName, file: string, text: string): Record<string, unknown> {
  const { title, event, allowsComments } = HOOK_HOSTS[name];
  const errors: ParseError[] = [];
  const settings: unknown =
    parse(text, errors, { disallowComments: !allowsComments, allowEmptyContent: true }) ?? {};
  if (errors[0]) {
    const code = printParseErrorCode(errors[0].error);
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw invalidSettings(
      `${file}, line ${line}`,
      code === "InvalidCommentToken"
        ? `${title} takes plain JSON here. Remove the comment.`
        : `this is not valid JSON (${code}). Look there for a missing or extra comma, quote or bracket.`,
    );
  }
  if (!isRecord(settings)) throw invalidSettings(file, "it must hold an object, such as {}.");
  const { hooks = {} } = settings;
  if (!isRecord(hooks) || !(hooks[event] === undefined || Array.isArray(hooks[event])))
    throw invalidSettings(file, `"hooks" must have the form {"${event}": […]}. Correct it, or remove it.`);
  return settings;
}

export const readHostSettings = (name: HostName, file: string): Record<string, unknown> =>
  parseHostSettings(name, file, readText(file) ?? "");

const listAt = (value: unknown, key: string): unknown[] =>
  isRecord(value) && Array.isArray(value[key]) ? value[key] : [];

function isOurs(words: string[], name: HostName): boolean {
  const at = words.indexOf("hook");
  return (
    at > 0 &&
    findHostName(words[at + 1]) === name &&
    words.slice(0, at).some((word) => /(^|[\\/])(bulletin(-tools)?(@.*)?|cli\.js)$/.test(word))
  );
}

export function listInstalledHooks(name: HostName, settings: Record<string, unknown>): InstalledHook[] {
  const { event, timeoutUnitMs, defaultTimeoutMs } = HOOK_HOSTS[name];
  return listAt(settings.hooks, event).flatMap((members, group) =>
    listAt(members, "hooks").flatMap((entry, index) => {
      if (!isRecord(members) || !isRecord(entry) || typeof entry.command !== "string") return [];
      const words = readShell(entry.command).commands.find((command) => isOurs(command.words, name))?.words;
      if (!words) return [];
      const [agentId, home] = ["as", "home"].map((flag) => listFlagValues(words, flag).at(-1));
      const timeoutMs = typeof entry.timeout === "number" ? entry.timeout * timeoutUnitMs : defaultTimeoutMs;
      return { group, index, matcher: members.matcher, entry, words, agentId, home, timeoutMs };
    }),
  );
}

const TIMEOUT_MS = 600_000;
/** For a host with no `onFailure`, the shell blocks the call if Node cannot start, crashes or is killed. */
const OR_BLOCK =
  ' || { [ $? = 2 ] || echo "This call did not run, because the bulletin hook failed. Tell your user to run bulletin doctor." >&2; exit 2; }';

/** What is left out stays as an earlier install set it. */
interface Choices {
  home: string;
  agentId: string | undefined;
  timeoutMs: number | undefined;
}

function edit(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** Keeps a link and the file's mode, and never leaves half a file. */
function replaceFile(file: string, text: string): void {
  let draft: string | undefined;
  try {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) return writeFileSync(file, text, { mode: 0o600 });
    const target = realpathSync(file);
    accessSync(target, constants.W_OK);
    draft = `${target}.${process.pid}.tmp`;
    writeFileSync(draft, text, { mode: statSync(target).mode });
    renameSync(draft, target);
  } catch (error) {
    if (draft) rmSync(draft, { force: true });
    throw invalidSettings(
      file,
      `it cannot be written (${messageOf(error)}). Check its owner and permissions.`,
    );
  }
}

/** Adds the hook to the user's settings for that assistant, or brings the one that is there up to date. */
export function installHook(name: HostName, choices: Choices, env: Env) {
  const host = HOOK_HOSTS[name];
  const file = join(findHostFolder(host, env), host.files[0]);
  const before = readText(file) ?? "";
  const listHooks = (text: string) => listInstalledHooks(name, parseHostSettings(name, file, text));
  const [earlier, ...others] = listHooks(before);
  if (others.length > 0)
    throw invalidSettings(
      file,
      "it has several bulletin hooks, and each would need its own approval. Keep one.",
    );

  // The hook blocks every call while its mailroom is missing.
  mkdirSync(choices.home, { recursive: true, mode: 0o700 });
  const agentId = choices.agentId ?? earlier?.agentId ?? name;
  const seconds = Math.ceil((choices.timeoutMs ?? Math.max(earlier?.timeoutMs ?? 0, TIMEOUT_MS)) / 1000);
  const flags = ["--as", agentId, "--home", choices.home, "--timeout", `${seconds}s`];
  const entry = {
    ...earlier?.entry,
    type: "command",
    command: joinWords([...listOwnProgram(), "hook", name, ...flags]) + (host.hasOnFailure ? "" : OR_BLOCK),
    timeout: (seconds * 1000) / host.timeoutUnitMs,
    ...(host.hasOnFailure && { onFailure: "block" }),
  };
  const changed = !isDeepStrictEqual(earlier?.entry, entry);
  if (changed) {
    // With no matcher it sees every tool, so a new guard needs no new install. Codex trusts hooks by place, so none moves.
    const after = earlier
      ? edit(before, ["hooks", host.event, earlier.group, "hooks", earlier.index], entry)
      : edit(before.trim() === "" ? "{}\n" : before, ["hooks", host.event, -1], { hooks: [entry] });
    if (!listHooks(after).some((hook) => hook.entry.command === entry.command))
      throw invalidSettings(file, `"hooks" or "${host.event}" is given twice. Merge the two.`);
    replaceFile(file, after);
  }
  return { file, agentId, changed };
}
