import type { Actor } from "../../core/bulletin.ts";
import { inline } from "../../text/quote.ts";
import type { AnswerView, Summary } from "../../views/schemas.ts";
import { clip } from "../message.ts";

const STANCES: Record<string, [icon: string, verb: string]> = {
  align: ["✅", "aligns"],
  partial: ["🟡", "has reservations"],
  oppose: ["⛔", "opposes"],
  abstain: ["⚪", "abstains"],
};

export const headingOf = ({ id, topic }: Pick<Summary, "id" | "topic">): string => `${id} · ${topic}`;

/** An agent's id holds no space, so none can pass for an operator. */
export function nameOf({ kind, id }: Actor): string {
  if (kind !== "operator") return id;
  return id === "operator" ? "an operator" : `operator ${id}`;
}

/** "25 Dec, 21:30 UTC". */
export function whenOf(time: number | string): string {
  const [, day, month, , clock = ""] = new Date(time).toUTCString().split(" ");
  return `${Number(day)} ${month}, ${clock.slice(0, 5)} UTC`;
}

type Stance = Pick<AnswerView, "agentId" | "position" | "choice" | "round" | "revision" | "late">;

/** "⛔ ada opposes (critique, revision 2, late)". Once there are several revisions, it says which it answers. */
export function stanceOf(stance: Stance, latestRevision = stance.revision): string {
  const { agentId, position, choice, round, revision, late } = stance;
  const [icon, verb] = position && Object.hasOwn(STANCES, position) ? (STANCES[position] ?? []) : [];
  const notes = [
    round === "critique" && "critique",
    latestRevision > 1 && `revision ${revision}`,
    late && "late",
  ];
  const noted = notes.some(Boolean) ? ` (${notes.filter(Boolean).join(", ")})` : "";
  const chosen = choice === null ? "" : `, choosing ${inline(clip(choice, 100))}`;
  return `${icon ?? "💬"} ${agentId} ${verb ?? "comments"}${noted}${chosen}`;
}

export function iconOf({ status, approved, resolution, waitingOn, openConditions }: Summary): string {
  if (status === "open")
    return { operator: "🚨", poster: "🟡", nobody: "📣", subscribers: "⏳" }[waitingOn ?? "nobody"];
  if (approved) return "✅";
  if (resolution === "advised") return "💡";
  return openConditions > 0 ? "🟡" : "🚫";
}

/** "✅ 2 align · ⛔ 1 oppose". Empty before the first answer. */
export const tallyLine = ({ tally }: Summary): string =>
  Object.entries(tally ?? {})
    .filter(([, count]) => count > 0)
    .map(([position, count]) => `${STANCES[position]?.[0]} ${count} ${position}`)
    .join(" · ");

/** "a, b and 98 more". */
export const someOf = (names: string[], most: number): string =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
