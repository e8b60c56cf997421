import { parse, type ParseError, printParseErrorCode } from "jsonc-parser";
import { invalidSettings, isRecord, readText } from "../../config/read-file.ts";
import { readShell } from "../shell/read.ts";
import { listFlagValues } from "../shell/words.ts";
import { findHostName, HOOK_HOSTS, type HostName } from "./hosts.ts";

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
export function parseHostSettings(name: HostName, file: string, text: string): Record<string, unknown> {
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
    words
      .slice(0, at)
      .some((word) => /(^|[\\/])(bulletin(-tools)?(@.*)?|cli\.js|bulletin-hook\.sh)$/.test(word))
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
