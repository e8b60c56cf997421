import { describeBackers } from "../../account/votes.ts";
import { listNames, plural } from "../../account/phrases.ts";
import { ruleFields } from "../../board/operations/act-fields.ts";
import type { FullBulletin } from "../../board/operations/results.ts";
import { useTyped } from "../drafts.ts";
import { DeclaredFields } from "../parts/declared-fields.tsx";
import { Choice, Choices } from "../parts/form.tsx";
import { findReservations } from "../../core/options.ts";
import { protocolOf } from "../../core/protocols/index.ts";

export function RulingFields({ bulletin }: { bulletin: FullBulletin }) {
  const { options, standing } = bulletin;
  const typed = useTyped();
  const approving = typed.verdict?.[0] === "approve";
  const takesConditions = approving && !protocolOf(bulletin).refusesConditions;
  const opposers = standing.filter(({ position }) => position === "oppose").map(({ agentId }) => agentId);
  const reservers = findReservations(standing, options, typed.choice?.[0]).map(({ agentId }) => agentId);
  const custom = {
    verdict: (
      <Choices legend="Verdict">
        <Choice
          type="radio"
          name="verdict"
          value="approve"
          label="Approve"
          hint={opposers.length > 0 ? `Overrules ${listNames(opposers)}.` : "The poster may go ahead."}
        />
        <Choice
          type="radio"
          name="verdict"
          value="reject"
          label="Reject"
          hint="The poster must not go ahead."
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
            hint={describeBackers(bulletin, option)}
          />
        ))}
      </Choices>
    ),
    ...(!takesConditions && { conditions: null }),
    withConditions: takesConditions && reservers.length > 0 && (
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
