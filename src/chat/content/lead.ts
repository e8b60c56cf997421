import { type Account, STANDING } from "../../account/account.ts";
import { listNames } from "../../account/phrases.ts";
import { clip } from "../../common/clip.ts";
import { type Block, label, oneLine, quote } from "../format/message.ts";
import { ICONS } from "./phrases.ts";

/** About what a phone's notification has room for, below the topic. */
const EXCERPT_LIMIT = 200;
const MOST_NAMES = 5;

/**
 * Who objects and why, for the top of an alert. `rest` is the account to show below it. That leaves the
 * objection out if the lead holds all of it.
 */
export function takeLead(account: Account): { lead: Block[]; rest: Account } {
  const [section, ...others] = account.outcome;
  const objections = section?.quotes.filter(
    ({ answer, tone }) => answer && (tone === "bad" || tone === "warn"),
  );
  const first = objections?.find(({ tone }) => tone === "bad") ?? objections?.[0];
  if (!section || !objections || !first) return { lead: [], rest: account };

  const names = [...new Set(objections.flatMap(({ answer }) => answer?.agentId ?? []))];
  const who = names.length > 1 ? `Objections from ${listNames(names, MOST_NAMES)} · ` : "";
  const heading = label(`${ICONS[first.tone]} ${who}${first.heading}`);
  if (first.reservations || first.text.length > EXCERPT_LIMIT) {
    const why = (first.tone === "warn" && first.reservations) || first.text;
    return { lead: [heading, quote(clip(oneLine(why), EXCERPT_LIMIT))], rest: account };
  }
  const quotes = section.quotes.filter((each) => each !== first);
  const title = section.title === STANDING ? `Other ${STANDING.toLowerCase()}` : section.title;
  return {
    lead: [heading, quote(first.text)],
    rest: { ...account, outcome: quotes.length > 0 ? [{ title, quotes }, ...others] : others },
  };
}
