import { listNames, paragraphs } from "../../account/phrases.ts";
import { BulletinError, messageOf } from "../../common/errors.ts";
import { eraseTexts, findCopies } from "../../store/erase.ts";
import { loadHouseRules } from "../../store/house-rules.ts";
import type { Engine } from "../../store/store.ts";
import { act } from "../change/act.ts";
import { defineOperation } from "../operation.ts";
import { bulletinId } from "./common-fields.ts";

const describeUnreached = (engine: Engine): string =>
  "It cannot reach chat, backups, exports, the earlier plugin's files, what agents and their providers were sent, " +
  "or quotes in other bulletins." +
  (engine === "postgres"
    ? " PostgreSQL keeps old rows until it vacuums, and in its own log and archives."
    : "") +
  " If a secret was in it, replace that secret.";

export const erase = defineOperation({
  description: "Remove a closed bulletin's texts and attachments for good. Its outcome stays.",
  access: "operator",
  fields: { bulletinId },
  resultSchema: async () => (await import("./results.ts")).EraseResult,
  async run(context, args) {
    const { id, changed, copies, rules, engine } = await act(context, {
      ...args,
      command: () => ({ type: "erase", actor: context.caller.actor }),
      // This runs for a repeat too, which then takes what has come since, such as a late answer.
      async report(tx, { stored, events }) {
        const others = await findCopies(tx, stored);
        const { id: erased, board } = stored.bulletin;
        const ended = (await loadHouseRules(tx, board)).filter(({ ruling }) => ruling?.bulletinId === erased);
        await eraseTexts(tx, stored);
        return { id: erased, changed: events.length > 0, copies: others, rules: ended, engine: tx.engine };
      },
    });
    await context.board.store.wipe?.().catch((error: unknown) => {
      throw new BulletinError(
        error instanceof BulletinError ? error.code : "storage_failed",
        `${id} is erased from the board, but its texts may still be in the database's file. ${messageOf(error)} Then erase it again.`,
      );
    });
    const message = paragraphs(
      `The texts and attachments of ${id} are erased. Its outcome stays.`,
      ...rules.map(
        (rule) =>
          `House rule ${rule.id} quoted it, and is ended. If it should still hold, write it anew with "bulletin remember".`,
      ),
      copies.length > 0 &&
        `The same question or attachment is in ${listNames(copies)}. Erase each that should go too.`,
      describeUnreached(engine),
    );
    return { message, bulletinId: id, changed, copies };
  },
});
