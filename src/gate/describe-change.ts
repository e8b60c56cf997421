import { basename } from "node:path";
import { inline, listNames, paragraphs, plural, sentences } from "../account/phrases.ts";
import { MAX_ABOUT } from "../board/arguments/attachments.ts";
import { clip } from "../common/clip.ts";
import type { Attachment } from "../core/text-key.ts";
import type { Span } from "./find-span.ts";
import { identifyChange } from "./fingerprints.ts";
import { type Git, type GitPath, showPath } from "../repository/git.ts";
import type { Change } from "./list-changes.ts";
import type { Gap } from "./read-diff.ts";

const ABOUT_NAME = "about-changes.txt";
const RULE_FILES = ["AGENTS.md", "CLAUDE.md"];
const MOST_GAPS = 100;
const MOST_MESSAGES = 100;

/** A hash with which no reader can test guesses at what was hashed. */
export type Hash = (data: string) => string;

export interface Reading {
  span: Span;
  excluded: string[];
  uncommitted: GitPath[];
  gaps: Map<Change, Gap>;
}

export const shortId = (id: string): string => id.slice(0, 10);

const GAP_REASONS: Record<Gap, string> = {
  binary: "not shown, since it is binary",
  filtered: "not shown, since git stores it through a filter, which may encrypt it",
  generated: "not shown, since it is generated and does not fit",
  encoding: "shown with \ufffd and two hexadecimal digits for each byte that is not UTF-8",
};

function describeEdit({ path, before, after }: Change): string {
  if (!before || !after) return before ? "deleted" : "added";
  return before.path === path ? "changed" : `moved from ${inline(showPath(before.path))}`;
}

function listGaps(gaps: Reading["gaps"], hash: Hash): string | false {
  const all = [...gaps];
  const lines = all
    .slice(0, MOST_GAPS)
    .map(
      ([change, gap]) =>
        `- ${inline(showPath(change.path))} (${describeEdit(change)}): ${GAP_REASONS[gap]}. Hash ${hash(identifyChange(change))}`,
    );
  const rest = all.slice(MOST_GAPS).map(([change]) => identifyChange(change));
  if (rest.length > 0) lines.push(`- ${plural(rest.length, "more file")}. Hash ${hash(rest.join())}`);
  return (
    all.length > 0 &&
    ["These files are part of the change, and the diff does not hold them as they are:", ...lines].join("\n")
  );
}

async function readCommits(git: Git, { base, tip }: Span) {
  if (tip === null || tip === base) return { count: 0, messages: [] };
  const range = `${base}..${tip}`;
  const [count, log] = await Promise.all([
    git.run(["rev-list", "--count", range]),
    git.run([
      "rev-list",
      "--no-merges",
      `--max-count=${MOST_MESSAGES}`,
      "--encoding=UTF-8",
      "--format=%B%x00",
      range,
    ]),
  ]);
  // Indented, so that no message can pass for a part of the description.
  const messages = [...log.text.matchAll(/commit (\w+)\n([^\0]*)\0/g)].map(
    ([, id = "", text = ""]) => `commit ${shortId(id)}\n${text.trim().replace(/^/gm, "    ")}`,
  );
  return { count: Number(count.text), messages };
}

/** As of the base, so that a change cannot instruct its reviewer. One of the files is often a link to the other. */
async function readRules(git: Git, base: string): Promise<Attachment[]> {
  const found = await Promise.all(
    RULE_FILES.map(async (file) => {
      const { text } = await git.run(["cat-file", "--batch", "--follow-symlinks"], {
        input: `${base}:${file}\n`,
      });
      const [, rules = ""] = /^\w+ blob \d+\n([^\0]*)$/.exec(text) ?? [];
      return { name: `${file}, the project's rules before this change`, text: rules, context: true };
    }),
  );
  return found.filter(
    ({ text }, at) => text.trim() !== "" && found.findIndex((each) => each.text === text) === at,
  );
}

function summarize(git: Git, { span, excluded, uncommitted, gaps }: Reading, count: number): string {
  const { base, tip, branch } = span;
  const commits =
    tip === null
      ? "before its first commit"
      : tip === base
        ? `at ${shortId(tip)}`
        : `${shortId(base)}..${shortId(tip)} (${plural(count, "commit")})`;
  const hidden = [...gaps].flatMap(([{ path }, gap]) => (gap === "encoding" ? [] : path));
  // Readers get the whole line in quotes, so its names have none.
  const name = (texts: string[]): string =>
    clip(listNames(texts.map((text) => inline(text).slice(1, -1))), Math.floor(MAX_ABOUT / 7));
  return sentences(
    `Repository ${name([basename(git.top)])}${branch ? `, branch ${name([branch])}` : ""}, ${commits}.`,
    uncommitted.length > 0 &&
      `Uncommitted, so a push would leave them behind: ${name(uncommitted.map(showPath))}.`,
    hidden.length > 0 && `Not shown: ${name(hidden.map(showPath))}.`,
    excluded.length > 0 && `Left out: ${name(excluded)}.`,
  );
}

/**
 * One line on what is reviewed, and the attachments that go with the diff. Those are context, so that a new commit
 * message or a new image does not make a refused diff a new question. Rules and messages get the `room` that is left.
 */
export async function describeChange(git: Git, reading: Reading, hash: Hash, room: number) {
  const { span, excluded, gaps } = reading;
  const [{ count, messages }, rules] = await Promise.all([readCommits(git, span), readRules(git, span.base)]);
  const facts = paragraphs(
    excluded.length > 0 && `Left out of this diff: ${excluded.map(inline).join(", ")}`,
    listGaps(gaps, hash),
  );
  // Some room is kept for the headings below.
  let left = room - facts.length - 300;
  const fits = (text: string): boolean => text.length + 2 <= left && (left -= text.length + 2) >= 0;
  const keptRules = rules.filter(({ text }) => fits(text));
  const kept = messages.filter(fits);
  const dropped = [
    ...rules.filter((each) => !keptRules.includes(each)).map(({ name }) => name),
    ...(kept.length < messages.length || messages.length === MOST_MESSAGES ? ["some commit messages"] : []),
  ];
  const text = paragraphs(
    facts,
    dropped.length > 0 && left >= 0 && `There was no room for ${listNames(dropped)}.`,
    kept.length > 0 && "The author's commit messages, newest first:",
    ...kept,
  );
  const context: Attachment[] = [...(text ? [{ name: ABOUT_NAME, text, context: true }] : []), ...keptRules];
  return { about: summarize(git, reading, count), context };
}
