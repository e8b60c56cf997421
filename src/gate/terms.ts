import { inline } from "../account/phrases.ts";
import { readArguments } from "../board/arguments/arguments.ts";
import { postFields } from "../board/operations/post-fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { BulletinError } from "../common/errors.ts";
import { resolveChoice } from "../core/options.ts";
import { identifyAttachments, labelAttachment } from "../core/text.ts";

type Question = Pick<FullBulletin, "topic" | "body" | "options" | "attachments">;

/** What must have been approved for a gate to pass. */
export interface Terms {
  text?: Question | undefined;
  choice?: string | undefined;
}

export interface Mismatch {
  reason: "amended" | "other_choice";
  message: string;
}

/** The option that `--choice` names, as the bulletin spells it. */
export function requireChoice(options: string[], named: string | undefined): string | undefined {
  if (named === undefined) return undefined;
  const resolved = resolveChoice(options, named, true);
  if (!resolved.ok) throw new BulletinError(resolved.refusal.code, resolved.refusal.message);
  if (resolved.choice !== null) return resolved.choice;
  throw new BulletinError(
    "unknown_choice",
    `--choice names ${inline(named)}, and this bulletin has no options. Leave it out for a yes-or-no question.`,
  );
}

/** Reads a post as the board will, and before it does, so that a wrong `--choice` posts nothing. */
export function readTerms(args: object, choice: string | undefined): Terms {
  const { topic, body, options = [], attachments = [] } = readArguments(postFields, args);
  const text = { topic, body, options, attachments: attachments.map(labelAttachment) };
  return { text, choice: requireChoice(options, choice) };
}

export function requireRevision({ id, revision, record }: FullBulletin, wanted: number): Question {
  const text = record.revisions.find((each) => each.revision === wanted);
  if (text) return text;
  throw new BulletinError(
    "invalid_argument",
    `${id} has no revision ${wanted}; its latest is ${revision}. Name the one that you read.`,
  );
}

const wordsIn = ({ topic, body, options, attachments }: Question): string =>
  JSON.stringify([topic, body, options, identifyAttachments(attachments)]);

/** Texts are compared, not revisions, since a bulletin can be amended away from a text and back to it. */
export const isAmendedAway = (bulletin: FullBulletin, { text }: Terms): boolean =>
  text !== undefined && wordsIn(text) !== wordsIn(bulletin);

/** Why an approval is not the one that the gate waited for. */
export function findMismatch(bulletin: FullBulletin, terms: Terms): Mismatch | undefined {
  const { id, approved, revision, choice } = bulletin;
  if (!approved) return undefined;
  if (isAmendedAway(bulletin, terms)) {
    const message = `The text that you waited on is not approved: ${id} was amended, and its approval is of revision ${revision}.`;
    return { reason: "amended", message };
  }
  if (terms.choice === undefined) return undefined;
  if (choice !== null && resolveChoice([choice], terms.choice, true).ok) return undefined;
  const winner = choice === null ? "no option" : inline(choice);
  return {
    reason: "other_choice",
    message: `${inline(terms.choice)} is not approved: ${id} chose ${winner}.`,
  };
}
