import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { capitalize, listNames, plural } from "../../account/phrases.ts";
import { listBackers } from "../../account/votes.ts";
import type { Fields } from "../../board/arguments/arguments.ts";
import {
  type ActionName,
  ACTIONS,
  retryFields,
  ruleFields,
  unsubscribeFields,
} from "../../board/operations/act-fields.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import type { ConditionView } from "../../views/schemas.ts";
import { DeclaredFields } from "../parts/declared-fields.tsx";
import { Choice, Choices } from "../parts/form.tsx";

export interface Act {
  label: string;
  title: string;
  confirm: string;
  done: string;
  operation: "rule" | "update" | "retry" | "unsubscribe";
  fields: Fields;
  /** Arguments that the form does not ask for. */
  fixed?: object;
  /** Says what it will do, above the fields. */
  explain?(bulletin: FullBulletin): string;
  /** For a form that needs the bulletin's own data. */
  Fields?: ComponentType<{ bulletin: FullBulletin }>;
  /** Default: while the bulletin is open. */
  isOffered?(bulletin: FullBulletin): boolean;
}

function RulingFields({ bulletin }: { bulletin: FullBulletin }) {
  const { options, standing } = bulletin;
  const [approving, setApproving] = useState(false);
  const holding = (position: string) =>
    standing.filter((answer) => answer.position === position).map(({ agentId }) => agentId);
  const [opposers, reservers] = [holding("oppose"), holding("partial")];
  const custom = {
    verdict: (
      <Choices legend="Verdict">
        <Choice
          type="radio"
          name="verdict"
          value="approve"
          label="Approve"
          hint={opposers.length > 0 ? `Overrules ${listNames(opposers)}.` : "The poster may go ahead."}
          onPick={() => setApproving(true)}
        />
        <Choice
          type="radio"
          name="verdict"
          value="reject"
          label="Reject"
          hint="The poster must not go ahead."
          onPick={() => setApproving(false)}
        />
      </Choices>
    ),
    choice: approving && options.length > 0 && (
      <Choices legend="Option">
        {options.map((option) => (
          <Choice
            key={option}
            type="radio"
            name="choice"
            value={option}
            label={option}
            hint={`Chosen by ${listNames(listBackers(bulletin, option)) || "nobody"}.`}
          />
        ))}
      </Choices>
    ),
    withConditions: approving && reservers.length > 0 && (
      <Choice
        type="checkbox"
        name="withConditions"
        label="Take the reservations as conditions"
        hint={`${plural(reservers.length, "reservation")}, from ${listNames(reservers)}. The approval holds once each is fulfilled.`}
      />
    ),
  };
  return <DeclaredFields fields={ruleFields} custom={custom} />;
}

function AmendmentFields({ bulletin: { topic, body, options } }: { bulletin: FullBulletin }) {
  const initial = { topic, body, options: options.join("\n") };
  return (
    <DeclaredFields
      fields={ACTIONS.amend.fields}
      initial={initial}
      custom={options.length > 0 ? {} : { options: null }}
    />
  );
}

function UnsubscribeFields({ bulletin: { subscribers, silent } }: { bulletin: FullBulletin }) {
  const roster = (
    <Choices legend="Agents">
      {subscribers.map((id) => (
        <Choice
          key={id}
          type="checkbox"
          name="subscribers"
          value={id}
          label={id}
          hint={silent.includes(id) ? "Has not answered." : "Has answered."}
        />
      ))}
    </Choices>
  );
  return <DeclaredFields fields={unsubscribeFields} custom={{ subscribers: roster }} />;
}

function update(action: ActionName, wording?: Partial<Act>): Act {
  const { description, done, fields } = ACTIONS[action];
  const label = capitalize(action);
  const title = description.replace(/\.$/, "");
  return {
    label,
    title,
    confirm: `${label} it`,
    done,
    operation: "update",
    fields,
    fixed: { action },
    ...wording,
  };
}

/** In the order of their buttons. An action of `update` that is not here follows them, in its declared words. */
const ACTS: Record<string, Act> = {
  accept: update("accept", {
    title: "Accept the reservations",
    confirm: "Accept them",
    done: "The reservations are now conditions.",
    explain: () => "It closes as conditional, and is approved once each reservation has been fulfilled.",
    isOffered: ({ status, waitingOn }) => status === "open" && waitingOn === "poster",
  }),
  rule: {
    label: "Rule",
    title: "Rule on this bulletin",
    confirm: "Record the ruling",
    done: "Your ruling is recorded.",
    operation: "rule",
    fields: ruleFields,
    Fields: RulingFields,
  },
  retry: {
    label: "Retry",
    title: "Ask the silent again",
    confirm: "Reopen the round",
    done: "The round was reopened.",
    operation: "retry",
    fields: retryFields,
    explain: ({ silent }) => `The round reopens with a new deadline, and wakes ${listNames(silent)} afresh.`,
    isOffered: ({ status, silent, waitingOn }) =>
      status === "open" && silent.length > 0 && waitingOn !== "nobody",
  },
  amend: update("amend", {
    title: "Amend the text",
    explain: () => "The round starts afresh. Earlier answers stay on record and no longer count.",
    Fields: AmendmentFields,
  }),
  subscribe: update("subscribe", {
    title: "Ask more agents",
    confirm: "Subscribe them",
    explain: () => "The round reopens for them.",
  }),
  unsubscribe: {
    label: "Unsubscribe",
    title: "Take agents off the roster",
    confirm: "Unsubscribe them",
    done: "Unsubscribed.",
    operation: "unsubscribe",
    fields: unsubscribeFields,
    explain: () =>
      "The rules run again on those who are left, which may close it. Objections stay on record.",
    Fields: UnsubscribeFields,
    isOffered: ({ status, subscribers }) => status === "open" && subscribers.length > 1,
  },
  withdraw: update("withdraw", { title: "Withdraw this bulletin" }),
};
// Each condition has its own button for fulfill.
for (const name of Object.keys(ACTIONS) as ActionName[]) if (name !== "fulfill") ACTS[name] ??= update(name);

export const fulfill = ({ id, text }: ConditionView): Act =>
  update("fulfill", {
    label: "Mark fulfilled",
    title: `Mark ${id} fulfilled`,
    confirm: "Mark it fulfilled",
    fixed: { action: "fulfill", conditionId: id },
    Fields: () => (
      <>
        <p class="diff" dir="auto">
          {text}
        </p>
        <DeclaredFields fields={ACTIONS.fulfill.fields} />
      </>
    ),
  });

export const actsOn = (bulletin: FullBulletin): Act[] =>
  Object.values(ACTS).filter((act) => act.isOffered?.(bulletin) ?? bulletin.status === "open");
