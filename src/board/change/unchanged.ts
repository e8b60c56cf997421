import { listNames, sentences } from "../../account/phrases.ts";
import { nameActor } from "../../account/quotes.ts";
import { type Bulletin, revisionOf } from "../../core/bulletin.ts";
import type { Command } from "../../core/decide.ts";

const NOTE_NOT_KEPT = "Your note was not kept.";

function explain(bulletin: Bulletin, command: Command): string {
  switch (command.type) {
    case "amend":
      return sentences(
        `the text is the same as revision ${revisionOf(bulletin)}.`,
        command.text.note && NOTE_NOT_KEPT,
      );
    case "subscribe":
      return `the roster or the poster already covers ${listNames(command.agentIds) || "everyone named"}.`;
    case "withdraw": {
      const { by, note } = bulletin.closure ?? {};
      return sentences(
        `it was already withdrawn${by ? ` by ${nameActor(by)}` : ""}.`,
        command.note && command.note !== note && NOTE_NOT_KEPT,
      );
    }
    case "fulfill": {
      const isKept = bulletin.conditions.some(({ fulfilled }) => fulfilled?.note === command.note);
      return sentences("that condition was already fulfilled.", !isKept && NOTE_NOT_KEPT);
    }
    default:
      return "that was already done.";
  }
}

/** Why a command that the rules allowed had no effect. */
export const describeUnchanged = (bulletin: Bulletin, command: Command): string =>
  `Nothing changed: ${explain(bulletin, command)}`;
