import type { Fields } from "../arguments/arguments.ts";
import { ACTIONS } from "./act-fields.ts";
import { bulletinId } from "./common-fields.ts";
import { operations } from "./index.ts";

/** An operation, or one action of `update`, as a person calls it. */
export interface CommandDeclaration {
  operation: keyof typeof operations;
  description: string;
  fields: Fields;
  fixed?: { action: string };
  /** Whether an agent needs it to follow, answer or contest a held call, so that no guard holds it. */
  unguarded?: boolean;
}

export const asCommand = (operation: keyof typeof operations): CommandDeclaration => ({
  ...operations[operation],
  operation,
});

/** The commands that change a bulletin or the board, and only report that they did. */
export const ACT_COMMANDS: Record<string, CommandDeclaration> = {
  rule: asCommand("rule"),
  remember: asCommand("remember"),
  forget: asCommand("forget"),
  ...Object.fromEntries(
    Object.entries(ACTIONS).map(([action, { description, fields, ...rest }]) => [
      action,
      {
        operation: "update",
        description,
        fields: { bulletinId, ...fields },
        fixed: { action },
        unguarded: "unguarded" in rest,
      },
    ]),
  ),
  unsubscribe: asCommand("unsubscribe"),
  retry: asCommand("retry"),
  pause: asCommand("pause"),
  resume: asCommand("resume"),
};
