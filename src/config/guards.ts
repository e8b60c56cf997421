import { HOUR_MS } from "../core/policy.ts";
import { expandNames, foldName, type Groups } from "./groups.ts";
import { fields, key, named, NONE } from "./objects.ts";
import { type Place, quote, refuse, warn } from "./place.ts";
import { DEFAULT_BOARD, type Guard, type Risk, RISKS } from "./settings.ts";
import * as read from "./values.ts";

const MAX_PATTERN_LENGTH = 200;
/** The marks of a regular expression. A dot before a star counts only after a word, so `rm -rf .*` passes. */
const REGEX_MARK = /(?<=\w)\.[*+]|\\[sbdw][*+]|^\^|^\(\?i\)/;

/** A pattern is shell or SQL text, so neither a comma nor a `${NAME}` in it means anything to us. */
const patterns: read.Reader<string[]> = (value, place) =>
  (Array.isArray(value) ? value : [value]).map((pattern: unknown) => {
    if (typeof pattern !== "string" || read.isBlank(pattern) || pattern.length > MAX_PATTERN_LENGTH) {
      const rule = `text of 1 to ${MAX_PATTERN_LENGTH} characters, such as "git push*--force"`;
      throw refuse(place, `each pattern must be ${rule}.`);
    }
    if (REGEX_MARK.test(pattern))
      warn(
        place,
        () =>
          `${quote(pattern)} looks like a regular expression, and would then miss its calls. ` +
          'Only * is special in a pattern, as in "git push*--force".',
      );
    // A last space counts, so that "rm " does not hold `rmdir`.
    return pattern.trimStart();
  });

const risks: read.Reader<Risk[]> = (value, place) => {
  const names = read
    .listOf(read.text)(value, place)
    .map((name) => read.oneOf(["all", ...RISKS])(name, place));
  if (names.length === 0)
    throw refuse(place, `this names no risk. Give "all", or some of ${RISKS.join(", ")}.`);
  return RISKS.filter((risk) => names.includes(risk) || names.includes("all"));
};

/** Each of these names all the shells of its hosts. */
const EVERY_SHELL = ["exec", "bash"];

export const GUARD_KEYS = {
  risks: key(
    risks,
    NONE,
    `The kinds of command to hold: \`"all"\`, or a list of ${RISKS.map((risk) => `\`${risk}\``).join(", ")}.`,
  ),
  tools: key(
    read.listOf(read.text),
    "every shell",
    "The tools whose calls are checked. A `*` stands for anything. Required without `risks`.",
  ),
  match: key(
    patterns,
    NONE,
    "Patterns. A call is held if one is found in its text, unless a shell command only mentions it. Without these or `risks`, every call is held.",
  ),
  except: key(patterns, NONE, "Patterns. A shell command is not held if one matches the whole of it."),
  subscribers: key(read.listOf(read.text), NONE, "The agents and groups that must all agree to a held call."),
  agents: key(read.listOf(read.text), "everyone", "The agents and groups whose calls are checked."),
  board: key(read.text, DEFAULT_BOARD, "The board on which a held call is posted."),
  urgent: key(read.flag, false, "Post a held call as urgent."),
  conversation: key(read.flag, true, "Show reviewers the user's words and the agent's latest tool calls."),
  validFor: key(
    read.duration,
    "1h",
    "How long an approval can be used, a refusal holds, and objections wait for the agent.",
  ),
};

const guardFields = fields(GUARD_KEYS);

function guardEntry(value: unknown, place: Place) {
  const { tools = [], subscribers = [], ...rest } = guardFields(value, place);
  if (tools.length === 0 && !rest.risks)
    throw refuse(
      place,
      'this guard names no tool and no risk. Add, say, risks: "all" or tools: ["exec", "Bash"].',
    );
  if (subscribers.length === 0)
    warn(
      place,
      () => "this guard has nobody to ask, so it blocks every call that it holds. Add subscribers.",
    );
  return { tools: tools.length > 0 ? tools : EVERY_SHELL, subscribers, ...rest };
}

export const guardEntries = named(guardEntry);

export function listGuards(entries: ReturnType<typeof guardEntries> | undefined, groups: Groups): Guard[] {
  return [...(entries ?? [])].map(([name, entry]) => {
    const agents = expandNames(entry.agents ?? [], groups, ["*"]);
    return {
      name,
      tools: entry.tools.map(foldName),
      risks: entry.risks ?? [],
      match: entry.match ?? [],
      except: entry.except ?? [],
      agents: agents.length === 0 || agents.includes("*") ? null : agents,
      subscribers: entry.subscribers,
      board: entry.board ?? DEFAULT_BOARD,
      urgent: entry.urgent ?? false,
      conversation: entry.conversation ?? true,
      validForMs: entry.validFor ?? HOUR_MS,
    };
  });
}
