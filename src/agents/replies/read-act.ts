import { ACTIONS } from "../../board/operations/act-fields.ts";
import { createQuotationTest, findObjects, isValidJson, type Unread } from "./find-objects.ts";
import { findThinkingEnd, type Scanned } from "./scan-json.ts";

const ACTS = ["amend", "contest", "accept", "withdraw"] as const;
/** Each candidate costs a search of the prompt. */
const MAX_CANDIDATES = 50;
/** A line such as `action: withdraw`, outside JSON. */
const BARE_ACT = /^[ \t>*#-]{0,20}action[ *]{0,9}[:=][ \t*"'`]{0,9}(amend|contest|accept|withdraw)/gim;

/** The arguments of `update`, less those that name the bulletin and its revision. */
export type PrintedAct = { action: (typeof ACTS)[number] } & Record<string, unknown>;

export type ActReading = { act: PrintedAct } | ({ act: null } & Unread);

export interface ActCircumstances {
  bulletinId: string;
  revision: number;
  /** All the text that the poster could read. JSON that repeats it may have been planted. */
  shown: string;
}

const fold = (word: string): string => word.trim().toLowerCase();
const refuse = (fault: string, attempted = true): ActReading => ({ act: null, fault, attempted });

const listActions = ({ entries }: Scanned): string[] =>
  entries.filter(({ key }) => fold(key) === "action").map(({ text }) => fold(text));

const findAction = (node: Scanned) => ACTS.find((action) => listActions(node).includes(action));

const isBlank = (value: unknown): boolean =>
  value === null || (typeof value === "string" && value.trim() === "") || JSON.stringify(value) === "[]";

function parseAct(node: Scanned, { bulletinId, revision }: ActCircumstances): ActReading {
  const action = findAction(node);
  if (!action || !isValidJson(node)) return refuse("Its act is not valid JSON, or was cut short");
  if (new Set(node.entries.map(({ key }) => fold(key))).size < node.entries.length)
    return refuse("Its act gives a key twice. Give each key once");

  const act: PrintedAct = { action };
  const keys = new Set([...Object.keys(ACTIONS[action].fields).map(fold), "note"]);
  for (const [key, value] of Object.entries(JSON.parse(node.source) as Record<string, unknown>)) {
    const name = fold(key);
    if (name === "action" || isBlank(value)) continue;
    if (name === "bulletinid") {
      if (fold(String(value)) !== fold(bulletinId))
        return refuse(`Its act names another bulletin than ${bulletinId}`);
    } else if (name === "revision") {
      // An amendment may as well name the revision that it makes.
      if (Number(value) !== revision && (action !== "amend" || Number(value) !== revision + 1))
        return refuse(`Its act names another revision than ${revision}`);
    } else if (keys.has(name)) act[name] = value;
    else
      return refuse(
        `Its act has the key ${JSON.stringify(key.slice(0, 64))}, which ${action} does not take. Leave it out`,
      );
  }
  return { act };
}

/** The act in what a poster printed. Any act can pass or drop a proposal, so it must be beyond doubt, as a yes must. */
export function readAct(output: string, circumstances: ActCircumstances): ActReading {
  const objects = findObjects(output, (node) => node.closed && findAction(node) !== undefined);
  const meant = objects.filter((node) => findAction(node) !== undefined);
  if (meant.length === 0) {
    return objects.some((node) => node.alone && listActions(node).length > 0)
      ? refuse(`Its action must be one of ${ACTS.join(", ")}`)
      : refuse("It printed no JSON act", false);
  }
  const final = meant.filter(({ draft }) => draft === "no");
  if (final.length === 0)
    return refuse("Its only act is a draft inside its thinking. Give it after the thinking ends");
  if (final.length > MAX_CANDIDATES) return refuse("It printed more than one act");

  const standsInPrompt = createQuotationTest(circumstances.shown);
  const own = final.filter(({ entries }) => !standsInPrompt(entries));
  if (own.length === 0) return refuse(`It only repeats JSON from the prompt. Add a "note" in your own words`);
  const readings = own.filter(({ alone }) => alone).map((node) => parseAct(node, circumstances));
  const [first] = readings;
  if (!first) return refuse("Its act must stand on lines of its own, outside other words or JSON");
  const faulty = readings.find(({ act }) => act === null);
  if (faulty) return faulty;

  const bare = [...output.slice(findThinkingEnd(output)).matchAll(BARE_ACT)].map(([, word = ""]) =>
    fold(word),
  );
  const isSingle =
    new Set([...own.map(findAction), ...bare]).size === 1 &&
    new Set(readings.map(({ act }) => JSON.stringify(act))).size === 1;
  return isSingle ? first : refuse("It printed more than one act");
}
