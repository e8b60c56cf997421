import { inline } from "../account/phrases.ts";
import { readArguments } from "../board/arguments/arguments.ts";
import { postFields } from "../board/operations/post-fields.ts";
import type { FullBulletin } from "../board/operations/results.ts";
import { BulletinError, usageError } from "../common/errors.ts";
import { resolveChoice } from "../core/options.ts";
import { exactKeyOf } from "../core/question.ts";
import type { Reviewed, Sources } from "../store/origins.ts";

type Question = Pick<FullBulletin, "topic" | "body" | "options" | "attachments">;

/** What must have been approved for a gate to pass. */
export interface Terms {
  text?: Question | undefined;
  choice?: string | undefined;
  /** Whether any option may win. */
  anyChoice?: boolean | undefined;
  /** The files that must still be as `ask` read them. */
  material?: { sources: Sources; reviewed: Reviewed } | undefined;
}

/** Which winner passes a gate on a vote among options, under the names of the flags. */
export type ChoiceFlags = Pick<Terms, "choice" | "anyChoice">;

export interface Mismatch {
  reason: "amended" | "other_choice" | "unnamed_choice" | "files_changed";
  message: string;
}

/** Gives the option that `--choice` names as the bulletin spells it. */
export function requireChoice(options: string[], { choice: named, anyChoice }: ChoiceFlags): ChoiceFlags {
  if (named === undefined) return { anyChoice };
  if (anyChoice) throw usageError("Give --choice or --any-choice, not both.");
  const resolved = resolveChoice(options, named, true);
  if (!resolved.ok) throw new BulletinError(resolved.refusal.code, resolved.refusal.message);
  if (resolved.choice !== null) return { choice: resolved.choice };
  throw new BulletinError(
    "unknown_choice",
    `--choice names ${inline(named)}, and this bulletin has no options. Leave it out for a yes-or-no question.`,
  );
}

/** Reads a post as the board will, and before it does, so that a wrong `--choice` posts nothing. */
export const readChoice = (args: object, flags: ChoiceFlags): ChoiceFlags =>
  requireChoice(readArguments(postFields, args).options ?? [], flags);

/** A gate compares with the text as it was stored, which has its secrets masked. A post's text is revision 1, even for a repeat. */
export function requireRevision({ id, revision, record }: FullBulletin, wanted: number): Question {
  const text = record.revisions.find((each) => each.revision === wanted);
  if (text) return text;
  throw new BulletinError(
    "invalid_argument",
    `${id} has no revision ${wanted}; its latest is ${revision}. Name the one that you read.`,
  );
}

/** Texts are compared, not revisions, since a bulletin can be amended away from a text and back to it. */
export const isAmendedAway = (bulletin: FullBulletin, { text }: Terms): boolean =>
  text !== undefined && exactKeyOf(text) !== exactKeyOf(bulletin);

/** Why an approval is not the one that the gate waited for. */
export function findMismatch(bulletin: FullBulletin, terms: Terms): Mismatch | undefined {
  const { id, approved, revision, choice } = bulletin;
  if (!approved) return undefined;
  if (isAmendedAway(bulletin, terms)) {
    const message = `The text that you waited on is not approved: ${id} was amended, and its approval is of revision ${revision}.`;
    return { reason: "amended", message };
  }
  const winner = choice === null ? "no option" : inline(choice);
  if (terms.choice === undefined) {
    if (terms.anyChoice || bulletin.options.length === 0) return undefined;
    const message = `${id} chose ${winner}. A vote among options passes a gate only with --choice OPTION or --any-choice.`;
    return { reason: "unnamed_choice", message };
  }
  if (choice !== null && resolveChoice([choice], terms.choice, true).ok) return undefined;
  return {
    reason: "other_choice",
    message: `${inline(terms.choice)} is not approved: ${id} chose ${winner}.`,
  };
}
