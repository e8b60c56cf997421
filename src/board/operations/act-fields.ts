import { BLANKS } from "../../account/next-steps.ts";
import { BulletinError } from "../../common/errors.ts";
import { uncapitalize } from "../arguments/flags.ts";
import type { Fields } from "../arguments/arguments.ts";
import { type Field, flag, line, list, oneOf, required, shown, text } from "../arguments/fields.ts";
import {
  attachments,
  body,
  bulletinId,
  MAX_NOTE,
  options,
  revision,
  subscribers,
  topic,
  version,
} from "./common-fields.ts";

// The dashboard imports this file, so it must not import the handlers.

const MAX_CONDITIONS = 20;

/** Refuses the blank of a printed command that was pasted unedited. */
const filledIn = (field: Field<string, false>): Field<string, false> => ({
  ...field,
  read(value, name) {
    const given = field.read(value, name);
    if (!Object.values(BLANKS).includes(given.trim())) return given;
    throw new BulletinError(
      "invalid_argument",
      `${name} is still the placeholder ${given.trim()}, so nothing was done. Put your own words in its place.`,
    );
  },
});

const note = (description: string, label: string, hint = "") =>
  shown(filledIn(text(description, MAX_NOTE)), { label, hint });
const agents = shown(required(subscribers("Agents or groups.")), {
  positional: true,
  label: "Agents or groups",
  hint: "With commas between.",
});

export const ruleFields = {
  bulletinId,
  verdict: shown(required(oneOf("Your decision.", ["approve", "reject"])), { positional: true }),
  choice: line("The option that you approve, if it has options."),
  withConditions: flag("Take the standing reservations as conditions of the approval."),
  conditions: shown(
    list("Conditions of your own, which only an operator can fulfil.", MAX_CONDITIONS, false),
    {
      flag: "condition",
      help: "A condition of your own, which only an operator can fulfil. Repeat it for more.",
      label: "Your own conditions",
      hint: "One a line. Only an operator can fulfil them.",
    },
  ),
  reason: required(
    note(
      "Why. The poster is told, and the record keeps it.",
      "Reason",
      "The poster is told, and the record keeps it.",
    ),
  ),
  remember: shown(flag("Keep the reason as a house rule, which every later wake on its board shows."), {
    label: "Remember this as a house rule",
    hint: "Every later reviewer on this board is shown what you decided, and why.",
  }),
  revision,
  version,
};

export const unsubscribeFields = { bulletinId, subscribers: agents, version };
export const retryFields = { bulletinId, version };

interface Action {
  /** For a model, in a few words. */
  purpose: string;
  /** For a person. */
  description: string;
  done: string;
  /** An agent needs it to answer for a held call, so no guard holds its command. */
  unguarded?: true;
  /** What it takes. It needs those that are `required`. */
  fields: Fields;
}

/** The actions of `update`. Each is also a command of its own, on the command line and in chat. */
export const ACTIONS = {
  subscribe: {
    purpose: "add agents",
    description: "Add agents or groups to the roster.",
    done: "Subscribed.",
    fields: { subscribers: agents },
  },
  amend: {
    purpose: "change the text and restart the round",
    description: "Change the text, and start the round afresh.",
    done: "Amended. Earlier answers no longer count.",
    fields: {
      topic: topic("The new topic."),
      body: filledIn(body("The whole new body.")),
      options: options("The new options."),
      // An empty list cannot say this, since models send one for every list that they leave alone.
      removeOptions: shown(flag("Leave it with no options."), { label: "Remove the options" }),
      attachments: attachments(
        "Replaces them all.",
        "Attach this in place of the present attachments. Repeat it for more.",
      ),
      removeAttachments: shown(flag("Leave it with no attachments."), { label: "Remove the attachments" }),
      note: note("Why.", "Why"),
      revision,
    },
  },
  contest: {
    purpose: "on a review, answer the objections without changing the text",
    description: "Argue or ask a question on a review, and open its critique round.",
    done: "Contested. The subscribers are asked again, with your note.",
    unguarded: true,
    fields: {
      note: required(
        note(
          "What you put to the subscribers.",
          "Your note",
          "Every subscriber reads it, and answers again.",
        ),
      ),
      revision,
    },
  },
  accept: {
    purpose: "take the reservations as conditions",
    description: "Take the reservations as conditions, and close.",
    done: "The reservations are now conditions. Fulfill each, with a note that says how it was met.",
    fields: { revision },
  },
  withdraw: {
    purpose: "drop it",
    description: "Close it without a decision.",
    done: "Withdrawn.",
    unguarded: true,
    fields: { note: note("Why.", "Why", "It closes for good, with no decision.") },
  },
  fulfill: {
    purpose: "say how a condition was met, for its raiser to confirm",
    description: "Mark a condition as met. The poster's word is a claim, which its raiser must confirm.",
    done: "The condition is marked fulfilled.",
    unguarded: true,
    fields: {
      conditionId: shown(required(line("The condition, such as c1.")), {
        positional: true,
        placeholder: "condition",
      }),
      note: required(note("How it was met.", "How it was met")),
    },
  },
} satisfies Record<string, Action>;

export type ActionName = keyof typeof ACTIONS;
const actions: [string, Action][] = Object.entries(ACTIONS);

type Taken<Each = (typeof ACTIONS)[ActionName]["fields"]> = Each extends Fields
  ? { [Name in keyof Each]: { name: Name; value: ReturnType<Each[Name]["read"]> } }[keyof Each]
  : never;

/** An argument of `update`, with what it means to each action that takes it. */
function mergeField(name: string, field: Field<unknown>): Field<unknown, false> {
  const takers = new Map<string, string[]>();
  for (const [action, { fields }] of actions) {
    const meaning = fields[name]?.schema.description;
    if (meaning) takers.set(meaning, [...(takers.get(meaning) ?? []), action]);
  }
  const meanings = [...takers].map(
    ([meaning, names]) => `For ${names.join(" or ")}: ${uncapitalize(meaning)}`,
  );
  return { ...field, required: false, schema: { ...field.schema, description: meanings.join(" ") } };
}

const taken = Object.fromEntries(
  actions.flatMap(([, { fields }]) =>
    Object.entries(fields).map(([name, field]) => [name, mergeField(name, field)]),
  ),
) as { [Each in Taken as Each["name"]]: Field<Each["value"], false> };

export const updateFields = {
  bulletinId,
  action: required(
    oneOf(
      actions.map(([name, { purpose }]) => `${name}: ${purpose}.`).join(" "),
      Object.keys(ACTIONS) as ActionName[],
    ),
  ),
  ...taken,
  revision,
  version,
};
