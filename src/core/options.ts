import { type Refused, refuse } from "./decision.ts";
import { normalize } from "./normalize.ts";

const MIN_OPTIONS = 2;
const MAX_OPTIONS = 10;

const fold = (option: string): string => normalize(option, "NFC").trim().toLowerCase();

export function requireValidOptions(options: string[]): Refused | null {
  if (options.length === 0) return null;
  if (options.length < MIN_OPTIONS || options.length > MAX_OPTIONS) {
    return refuse(
      "invalid_options",
      `A bulletin lists ${MIN_OPTIONS} to ${MAX_OPTIONS} options, and this has ${options.length}. ` +
        `For a yes-or-no question, leave options out.`,
    );
  }
  const folded = options.map(fold);
  const repeated = options.find((option, index) => folded.indexOf(fold(option)) !== index);
  if (repeated === undefined) return null;
  return refuse("invalid_options", `The option ${JSON.stringify(repeated)} is listed twice. List each once.`);
}

/** The option that `named` means, in any letter case, for an act that speaks in favour of one. */
export function resolveChoice(
  options: string[],
  named: string | undefined,
  inFavour: boolean,
): { ok: true; choice: string | null } | Refused {
  // Models fill in every argument, and a choice means nothing without options or beside "none of these".
  if (options.length === 0 || !inFavour) return { ok: true, choice: null };
  const choice = named === undefined ? undefined : options.find((option) => fold(option) === fold(named));
  if (choice !== undefined) return { ok: true, choice };
  const listed = options.map((option) => JSON.stringify(option)).join(", ");
  return named === undefined
    ? refuse("choice_required", `This bulletin has options, so name one as the choice: ${listed}.`)
    : refuse(
        "unknown_choice",
        `${JSON.stringify(named)} is not an option. Name one as the choice: ${listed}.`,
      );
}

/**
 * The reservations among `standing` that an approval of `choice` takes as conditions. One whose option has been
 * amended away is taken, since that option may only have been reworded.
 */
export const findReservations = <Answer extends { position: string | null; choice: string | null }>(
  standing: Answer[],
  options: string[],
  choice: string | null | undefined,
): Answer[] =>
  standing.filter(
    (answer) =>
      answer.position === "partial" &&
      (answer.choice === null || answer.choice === choice || !options.includes(answer.choice)),
  );
