import { paragraphs } from "../../account/phrases.ts";
import { nearest } from "../../config/nearest.ts";
import { type Position, POSITIONS } from "../../core/bulletin.ts";
import { createQuotationTest, findObjects, isValidJson, type Unread } from "./find-objects.ts";
import { findThinkingEnd, type Scanned } from "./scan-json.ts";

/** Text that was not given is empty. */
export interface Answer {
  position: Position | null;
  response: string;
  reservations: string;
  choice: string;
}

export type Reading = { answer: Answer } | ({ answer: null } & Unread);

export interface Circumstances {
  bulletinId: string;
  /** All of others' text that the agent was given. JSON that repeats it may have been planted. */
  shown: string;
  /** The run did not end well, so only a no is taken from it. */
  failed?: boolean;
  positionOptional?: boolean;
}

/** Each candidate costs a search of the prompt. Past this many, the first and last are searched for a no. */
const MAX_CANDIDATES = 200;
const LONGEST_WORD = 64;
const KNOWN_KEYS = new Set(["position", "response", "reservations", "choice", "bulletinid", "revision"]);

/** A line such as `position: oppose`, outside JSON. A command line's envelope writes its line breaks as `\n`. */
const BARE_NO = /(?:^|\\n)[ \t>*#-]{0,20}position[ *]{0,9}[:=][ \t*"'`]{0,9}(?:oppose|partial)/im;

const fold = (word: string): string =>
  word
    .slice(0, LONGEST_WORD)
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

const entriesNamed = ({ entries }: Scanned, name: string) => entries.filter(({ key }) => fold(key) === name);

/** The entries that say something. NUL cannot be stored. */
const filledEntries = ({ entries }: Scanned) =>
  entries
    .filter(({ text, isString }) => isString || !/^(?:null|\[\s*\]|\{\s*\})$/.test(text))
    .map((entry) => ({ ...entry, name: fold(entry.key), text: entry.text.replaceAll("\0", "") }))
    .filter(({ text }) => text.trim() !== "");

/** Of several positions in one object, the most adverse. */
function findPosition(node: Scanned): Position | null {
  const texts = entriesNamed(node, "position").map(({ text }) => text.slice(0, LONGEST_WORD));
  if (texts.some((text) => /^oppose[ds]?$/.test(fold(text)))) return "oppose";
  if (texts.some((text) => /^partial(?:ly)?$/.test(fold(text)))) return "partial";
  return POSITIONS.find((word) => texts.some((text) => text.trim().toLowerCase() === word)) ?? null;
}

const isNo = (node: Scanned): boolean => ["oppose", "partial"].includes(findPosition(node) ?? "");

/** What an answer holds is its own text. But a yes that never closes may have swallowed a no. */
const isWhole = (node: Scanned): boolean => isNo(node) || (node.closed && findPosition(node) !== null);

/** Other JSON has a `position` too, such as a job's place in a queue, but not as text. */
const takesPosition = (node: Scanned): boolean =>
  findPosition(node) !== null || entriesNamed(node, "position").some(({ isString }) => isString);

/** An answer as the board gives it out, which a script may log or a webhook echo. */
const isBoardRecord = ({ entries }: Scanned): boolean =>
  ["agentId", "round", "late"].every((name) => entries.some(({ key }) => key === name));

// With nothing alike, `nearest` gives both candidates.
const mayMeanReservations = (name: string): boolean =>
  !/^observations?$/.test(name) &&
  (name.startsWith("reserv") ||
    (name.length > 5 && nearest(name, ["reservations", ""]).join() === "reservations"));

/** A no inside other words or JSON that gives no reasons could as well be data in a log. */
const mayBeLogData = (node: Scanned): boolean =>
  !node.alone && !filledEntries(node).some(({ name }) => name === "response" || mayMeanReservations(name));

function toAnswer(nodes: Scanned[], position: Position | null): Answer {
  const entries = nodes.flatMap(filledEntries);
  const join = (texts: string[]): string => [...new Set(texts)].join("\n\n");
  const gather = (wanted: (name: string) => boolean): string =>
    join(entries.filter(({ name }) => wanted(name)).map(({ text }) => text));
  const extras = entries
    .filter(({ name }) => !KNOWN_KEYS.has(name) && !mayMeanReservations(name))
    .map(({ key, text }) => `${key.replaceAll("\0", "")}: ${text}`);
  const reservations = gather(mayMeanReservations);
  const reasons = paragraphs(
    gather((name) => name === "response"),
    join(extras),
  );
  const response = reasons || reservations || "(It gave no reason.)";
  return {
    position,
    response,
    reservations: reservations || (position === "partial" ? response : ""),
    choice: position === "oppose" ? "" : (entries.findLast(({ name }) => name === "choice")?.text ?? ""),
  };
}

function joinNoes(noes: Scanned[]): Reading {
  return {
    answer: toAnswer(noes, noes.some((node) => findPosition(node) === "oppose") ? "oppose" : "partial"),
  };
}

/** Why an object that is not a no cannot be taken at its word. */
function findDoubt(node: Scanned): string | null {
  if (!isValidJson(node)) return "Its answer is not valid JSON, or was cut short";
  const given = new Map<string, string>();
  for (const { key, text } of node.entries) {
    const name = fold(key) || key;
    if ((given.get(name) ?? text) !== text)
      return `Its answer gives ${JSON.stringify(key)} twice. Give each key once`;
    given.set(name, text);
  }
  if (takesPosition(node) && findPosition(node) === null)
    return `Its position must be one of ${POSITIONS.join(", ")}`;
  const entries = filledEntries(node);
  const mistyped = entries.find(({ name }) => name !== "reservations" && mayMeanReservations(name));
  if (mistyped)
    return `Its answer has the key ${JSON.stringify(mistyped.key)}. Spell it "reservations", or leave it out`;
  return entries.some(({ name, text, isString }) => name === "response" && (isString || /^-?\d/.test(text)))
    ? null
    : `Its answer needs its reasons, as text, in "response"`;
}

const TWO_POSITIONS =
  "Its output gives another position beside its answer. Print the answer and nothing else";

const refuse = (fault: string, attempted = true): Reading => ({ answer: null, fault, attempted });

/**
 * The answer in what an agent printed. A no is taken if it can be read at all, and anything else only if
 * it is beyond doubt. No fault repeats the answer, which the next prompt would then hold.
 */
export function readAnswer(output: string, circumstances: Circumstances): Reading {
  const { bulletinId, shown, failed = false, positionOptional = false } = circumstances;
  const objects = findObjects(output, isWhole).filter((node) => !isBoardRecord(node));
  let meant = objects.filter((node) => (node.alone ? takesPosition(node) : findPosition(node) !== null));
  if (meant.length === 0 && positionOptional)
    meant = objects.filter((node) => node.alone && entriesNamed(node, "response").length > 0);
  if (meant.length === 0) return refuse(`It printed no JSON answer`, false);

  // A yes that is not alone is never taken, so one of them is enough to name the fault.
  const identify = (node: Scanned): string =>
    `${node.alone} ${node.draft} ${node.alone || isNo(node) ? node.source : ""}`;
  const distinct = [...new Map(meant.map((node) => [identify(node), node])).values()];
  const tooMany = distinct.length > MAX_CANDIDATES;
  if (tooMany) distinct.splice(MAX_CANDIDATES / 2, distinct.length - MAX_CANDIDATES);

  const standsInPrompt = createQuotationTest(shown);
  // A change to any key makes a no the agent's own. A yes needs reasons of its own.
  const isQuoted = (node: Scanned): boolean => {
    if (isNo(node)) return standsInPrompt(node.entries);
    const reasons = entriesNamed(node, "response").slice(0, 1);
    const claim = [...entriesNamed(node, "position").slice(0, 1), ...reasons];
    return standsInPrompt(reasons.length > 0 ? claim : node.entries);
  };
  const own = distinct.filter((node) => !isQuoted(node));
  const here = own.filter((node) =>
    filledEntries(node).every(
      ({ name, text }) => name !== "bulletinid" || text.trim().toLowerCase() === bulletinId.toLowerCase(),
    ),
  );
  const final = here.filter(({ draft }) => draft === "no");
  const standing = final.filter(({ alone }) => alone);
  if (standing.length > 0 && final.some(isNo) && final.filter(isNo).every(mayBeLogData))
    return refuse(TWO_POSITIONS);
  if (final.some(isNo)) return joinNoes(final.filter(isNo));
  const doubtfulNoes = here.filter((node) => node.draft === "maybe" && isNo(node));
  const [first] = standing;
  if (!first && doubtfulNoes.length > 0) return joinNoes(doubtfulNoes);

  if (!first) {
    if (final.length > 0)
      return refuse("Its answer must stand on lines of its own, outside other words or JSON");
    if (here.length > 0)
      return refuse("Its only answer is a draft inside its thinking. Give it after the thinking ends");
    if (own.length > 0) return refuse(`Its answer names another bulletin than ${bulletinId}`);
    const fault = "It only repeats JSON from the prompt. Give an answer in your own words";
    return refuse(fault, !positionOptional && distinct.some(({ alone }) => alone));
  }
  if (failed) return refuse("Its run did not end well");
  const doubt = standing.map(findDoubt).find(Boolean);
  if (doubt) return refuse(doubt);
  if (BARE_NO.test(output.slice(findThinkingEnd(output)))) return refuse(TWO_POSITIONS);
  const answers = standing.map((node) => JSON.stringify(toAnswer([node], findPosition(node))));
  if (tooMany || new Set(answers).size > 1) return refuse("It printed more than one answer");
  return { answer: toAnswer([first], findPosition(first)) };
}
