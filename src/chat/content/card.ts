import { dueOf, stateOf } from "../../text/wording.ts";
import type { Summary } from "../../views/schemas.ts";
import { line, type Message } from "../message.ts";
import { headingOf, iconOf, someOf, tallyLine, whenOf } from "./phrases.ts";

const NAMES_ON_CARD = 8;

export const aboutLine = ({ protocol, createdBy, board, urgent, revision, parentId }: Summary): string =>
  [
    `${protocol} from ${createdBy}`,
    urgent && "urgent",
    board !== "general" && `board ${board}`,
    revision > 1 && `revision ${revision}`,
    parentId && `follows ${parentId}`,
  ]
    .filter(Boolean)
    .join(" · ");

export function stateLine(summary: Summary): string {
  const { approved, status, openConditions, resolution } = summary;
  const due = dueOf(summary);
  const state = stateOf(summary).replace(/^is (in its |an )?/, "");
  const verdict =
    openConditions > 0 ? `open conditions: ${openConditions}` : approved ? "approved" : "not approved";
  const after = status === "closed" ? resolution !== "advised" && verdict : due && `until ${whenOf(due)}`;
  return `${iconOf(summary)} ${state.charAt(0).toUpperCase()}${state.slice(1)}${after ? `, ${after}` : ""}`;
}

/** A thread's first message. It holds no long text, so the channel reads as a list of bulletins. */
export function cardOf(summary: Summary): Message {
  const { subscribers, pending, round, critiqueCount, responseCount } = summary;
  const answered = `${round === "critique" ? critiqueCount : responseCount} of ${subscribers.length} answered`;
  return {
    title: headingOf(summary),
    blocks: [
      line(stateLine(summary)),
      line([answered, tallyLine(summary)].filter(Boolean).join(" · ")),
      line(pending.length > 0 ? `Waiting for ${someOf(pending, NAMES_ON_CARD)}` : ""),
      line(aboutLine(summary)),
    ],
  };
}
