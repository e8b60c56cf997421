import type { ComponentType } from "preact";
import { useState } from "preact/hooks";
import { listNames, plural } from "../../account/phrases.ts";
import { listBackers } from "../../account/votes.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import type { ConditionView } from "../../views/schemas.ts";
import { Choice, Choices, Field, linesOf, textOf } from "../parts/form.tsx";

export interface Act {
  label: string;
  title: string;
  confirm: string;
  done: string;
  operation: "rule" | "update" | "retry" | "unsubscribe";
  Fields: ComponentType<{ bulletin: FullBulletin }>;
  argumentsOf(values: FormData, bulletin: FullBulletin): object;
}

function RulingFields({ bulletin }: { bulletin: FullBulletin }) {
  const { options, standing } = bulletin;
  const [approving, setApproving] = useState(false);
  const holding = (position: string) =>
    standing.filter((answer) => answer.position === position).map(({ agentId }) => agentId);
  const [opposers, reservers] = [holding("oppose"), holding("partial")];
  return (
    <>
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
      {approving && options.length > 0 && (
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
      )}
      {approving && reservers.length > 0 && (
        <Choice
          type="checkbox"
          name="withConditions"
          label="Take the reservations as conditions"
          hint={`${plural(reservers.length, "reservation")}, from ${listNames(reservers)}. The approval holds once each is fulfilled.`}
        />
      )}
      <Field label="Reason" hint="The poster is told, and the record keeps it.">
        <textarea name="reason" rows={3} required />
      </Field>
    </>
  );
}

const rule: Act = {
  label: "Rule",
  title: "Rule on this bulletin",
  confirm: "Record the ruling",
  done: "Your ruling is recorded.",
  operation: "rule",
  Fields: RulingFields,
  argumentsOf: (values, { revision }) => ({ ...Object.fromEntries(values), revision }),
};

const accept: Act = {
  label: "Accept",
  title: "Accept the reservations",
  confirm: "Accept them",
  done: "The reservations are now conditions.",
  operation: "update",
  Fields: () => <p>It closes as conditional, and is approved once each reservation has been fulfilled.</p>,
  argumentsOf: (_values, { revision }) => ({ action: "accept", revision }),
};

const retry: Act = {
  label: "Retry",
  title: "Ask the silent again",
  confirm: "Reopen the round",
  done: "The round was reopened.",
  operation: "retry",
  Fields: ({ bulletin }) => (
    <p>The round reopens with a new deadline, and wakes {listNames(bulletin.silent)} afresh.</p>
  ),
  argumentsOf: () => ({}),
};

function AmendmentFields({ bulletin }: { bulletin: FullBulletin }) {
  // The first text, so that someone else's amendment does not replace what is being typed.
  const [{ topic, body, options }] = useState(bulletin);
  return (
    <>
      <p>The round starts afresh. Earlier answers stay on record and no longer count.</p>
      <Field label="Question">
        <input name="topic" defaultValue={topic} required />
      </Field>
      <Field label="Proposal">
        <textarea name="body" rows={8} defaultValue={body} required />
      </Field>
      {options.length > 0 && (
        <Field label="Options" hint="One a line.">
          <textarea name="options" rows={3} defaultValue={options.join("\n")} required />
        </Field>
      )}
      <Field label="Why" hint="Optional.">
        <input name="note" />
      </Field>
    </>
  );
}

const amend: Act = {
  label: "Amend",
  title: "Amend the text",
  confirm: "Amend it",
  done: "Amended. Earlier answers no longer count.",
  operation: "update",
  Fields: AmendmentFields,
  argumentsOf: (values, { revision }) => ({
    ...Object.fromEntries(values),
    options: linesOf(values, "options"),
    action: "amend",
    revision,
  }),
};

const subscribe: Act = {
  label: "Subscribe",
  title: "Ask more agents",
  confirm: "Subscribe them",
  done: "Subscribed.",
  operation: "update",
  Fields: () => (
    <Field label="Agents or groups" hint="With commas between. The round reopens for them.">
      <input name="subscribers" autocapitalize="none" required />
    </Field>
  ),
  argumentsOf: (values) => ({ action: "subscribe", subscribers: textOf(values, "subscribers") }),
};

const unsubscribe: Act = {
  label: "Unsubscribe",
  title: "Take agents off the roster",
  confirm: "Unsubscribe them",
  done: "Unsubscribed.",
  operation: "unsubscribe",
  Fields: ({ bulletin: { subscribers, silent } }) => (
    <>
      <p>The rules run again on those who are left, which may close it. Objections stay on record.</p>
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
    </>
  ),
  argumentsOf: (values) => ({ subscribers: values.getAll("subscribers") }),
};

const withdraw: Act = {
  label: "Withdraw",
  title: "Withdraw this bulletin",
  confirm: "Withdraw it",
  done: "Withdrawn.",
  operation: "update",
  Fields: () => (
    <Field label="Why" hint="Optional. It closes for good, with no decision.">
      <textarea name="note" rows={2} />
    </Field>
  ),
  argumentsOf: (values) => ({ action: "withdraw", note: textOf(values, "note") }),
};

export const fulfill = ({ id, text }: ConditionView): Act => ({
  label: "Mark fulfilled",
  title: `Mark ${id} fulfilled`,
  confirm: "Mark it fulfilled",
  done: "The condition is marked fulfilled.",
  operation: "update",
  Fields: () => (
    <>
      <p class="diff" dir="auto">
        {text}
      </p>
      <Field label="How it was met">
        <textarea name="note" rows={2} required />
      </Field>
    </>
  ),
  argumentsOf: (values) => ({ action: "fulfill", conditionId: id, note: textOf(values, "note") }),
});

export function actsOn({ status, waitingOn, silent, subscribers }: FullBulletin): Act[] {
  if (status === "closed") return [];
  return [
    waitingOn === "poster" && accept,
    rule,
    silent.length > 0 && waitingOn !== "nobody" && retry,
    amend,
    subscribe,
    subscribers.length > 1 && unsubscribe,
    withdraw,
  ].filter((act) => act !== false);
}
