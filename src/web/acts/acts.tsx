import type { ComponentType } from "preact";
import { listNextSteps } from "../../account/next-steps.ts";
import { capitalize, listNames } from "../../account/phrases.ts";
import type { Fields } from "../../board/arguments/arguments.ts";
import {
  type ActionName,
  ACTIONS,
  retryFields,
  ruleFields,
  unsubscribeFields,
} from "../../board/operations/act-fields.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import type { ConditionView } from "../../account/views/schemas.ts";
import { passesWithout } from "../../account/votes.ts";
import { useTyped } from "../drafts.ts";
import { DeclaredFields } from "../parts/declared-fields.tsx";
import { Choice, Choices } from "../parts/form.tsx";
import { Answer } from "../views/bulletin/answers.tsx";
import { AmendmentFields, dropUnedited } from "./amendment.tsx";
import { RulingFields } from "./ruling.tsx";
import { whoMay } from "../../core/permissions.ts";
import { readSituation } from "../../account/state.ts";

export interface ActForm {
  label: string;
  title: string;
  confirm: string;
  operation: "rule" | "update" | "retry" | "unsubscribe";
  fields: Fields;
  /** Arguments that the form does not ask for. */
  fixed?: Record<string, string>;
  /** Says what it will do, above the fields. */
  explain?(bulletin: FullBulletin): string;
  /** For a form that needs the bulletin's own data. */
  Fields?: ComponentType<{ bulletin: FullBulletin }>;
  /** Changes the form's values before they are sent. */
  prepare?(values: FormData, bulletin: FullBulletin): void;
}

const ROSTER = "Agents";

function UnsubscribeFields({ bulletin }: { bulletin: FullBulletin }) {
  const { subscribers, silent, standing } = bulletin;
  const leaving = useTyped().subscribers ?? [];
  const objectors = standing.map(({ agentId }) => agentId).filter((id) => leaving.includes(id));
  const describe = (id: string): string => {
    const held = standing.find(({ agentId }) => agentId === id);
    if (held) return held.position === "oppose" ? "Objects." : "Has reservations.";
    return silent.includes(id) ? "Has not answered." : "Has answered.";
  };
  const roster = (
    <Choices legend={ROSTER}>
      {subscribers.map((id) => (
        <Choice key={id} type="checkbox" name="subscribers" value={id} label={id} hint={describe(id)} />
      ))}
    </Choices>
  );
  return (
    <>
      <DeclaredFields fields={unsubscribeFields} custom={{ subscribers: roster }} />
      {leaving.length > 0 && passesWithout(bulletin, leaving) && (
        <p class="callout warn" role="status">
          Those who are left are enough to pass it, so this approves the bulletin
          {objectors.length > 0 && ` without the agreement of ${listNames(objectors)}`}.
        </p>
      )}
    </>
  );
}

const Reservations = ({ bulletin: { standing } }: { bulletin: FullBulletin }) => (
  <ul class="card answers">
    {standing
      .filter(({ position }) => position === "partial")
      .map((answer) => (
        <Answer key={answer.agentId} answer={answer} />
      ))}
  </ul>
);

function update(action: ActionName, wording?: Partial<ActForm>): ActForm {
  const { description, fields } = ACTIONS[action];
  const label = capitalize(action);
  const title = description.replace(/\.$/, "");
  return {
    label,
    title,
    confirm: `${label} it`,
    operation: "update",
    fields,
    fixed: { action },
    ...wording,
  };
}

/** An action of `update` that is not here has its declared words. */
const ACTS: Record<string, ActForm> = {
  accept: update("accept", {
    title: "Accept the reservations",
    confirm: "Accept them",
    explain: () => "It closes as conditional, and is approved once each reservation has been fulfilled.",
    Fields: Reservations,
  }),
  rule: {
    label: "Rule",
    title: "Rule on this bulletin",
    confirm: "Record the ruling",
    operation: "rule",
    fields: ruleFields,
    Fields: RulingFields,
  },
  retry: {
    label: "Retry",
    title: "Ask the silent again",
    confirm: "Reopen the round",
    operation: "retry",
    fields: retryFields,
    explain: ({ silent }) => `The round reopens for ${listNames(silent)}, with a new deadline.`,
  },
  amend: update("amend", {
    title: "Amend the text",
    explain: () =>
      "The round starts afresh. Earlier answers no longer count, but an objection stands until its author answers again.",
    Fields: AmendmentFields,
    prepare: dropUnedited,
  }),
  contest: update("contest", {
    title: "Contest the objections",
    confirm: "Send the note",
    explain: () => "The text stays as it is. Argue your case or ask a question.",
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
    operation: "unsubscribe",
    fields: { ...unsubscribeFields, subscribers: { ...unsubscribeFields.subscribers, label: ROSTER } },
    explain: () =>
      "The rules run again on those who are left, which may approve or reject it at once. Objections stay on record.",
    Fields: UnsubscribeFields,
  },
  withdraw: update("withdraw", { title: "Withdraw this bulletin" }),
};
for (const name of Object.keys(ACTIONS) as ActionName[]) ACTS[name] ??= update(name);

const TAKE_BACK: ActForm = {
  label: "Take back",
  title: "Take the approval back",
  confirm: "Take it back",
  operation: "rule",
  fields: { bulletinId: ruleFields.bulletinId, reason: ruleFields.reason, version: ruleFields.version },
  fixed: { verdict: "reject" },
  explain: () => "It is rejected for good, and its poster is told not to go ahead.",
};

export const fulfill = ({ id, text }: ConditionView): ActForm =>
  update("fulfill", {
    label: "Mark fulfilled",
    title: "Mark this condition fulfilled",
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

/** The likeliest first, then changes to the roster. Each condition has its own button to fulfill it. */
export function listActs(bulletin: FullBulletin): ActForm[] {
  const names = new Set<string>(listNextSteps(bulletin).map(({ act }) => act));
  if (bulletin.status === "closed") return names.has("rule") ? [TAKE_BACK] : [];
  for (const act of ["subscribe", "unsubscribe"] as const)
    if (whoMay(readSituation(bulletin), act)) names.add(act);
  return [...names].flatMap((name) => ACTS[name] ?? []);
}

export const toDraftKey = ({ operation, fixed }: ActForm, bulletinId: string): string =>
  JSON.stringify([bulletinId, operation, fixed]);
