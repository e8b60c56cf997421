import { capitalize } from "../../account/phrases.ts";
import { labelState } from "../../account/state.ts";
import { type Position, POSITIONS } from "../../core/bulletin.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { knownPosition, labelProtocol } from "../words.ts";
import { Icon } from "./icon.tsx";

/** A position always has its word and its shape, so colour is never the only sign. */
export function PositionBadge({ position }: { position: string | null }) {
  const known = knownPosition(position) ?? "comment";
  return (
    <span class={`badge ${known}`}>
      <Icon name={known} />
      {capitalize(position ?? "comment")}
    </span>
  );
}

export function StateBadge({ bulletin }: { bulletin: Summary }) {
  const { label, tone } = labelState(bulletin);
  return (
    <span class={`badge state ${tone}`}>
      {bulletin.waitingOn === "nobody" && bulletin.status === "open"
        ? labelProtocol(bulletin.protocol)
        : capitalize(label)}
    </span>
  );
}

interface TallyProps {
  tally: Record<Position, number> | null;
  pending?: number;
  options?: string[];
  /** How many of the aligns chose among options, where only some did. */
  chose?: number;
}

export function Tally({ tally, pending = 0, options = [], chose: some = 0 }: TallyProps) {
  // Among options, those who align may each have chosen another, so their number shows no agreement.
  const chose = options.length > 0 ? (tally?.align ?? 0) : some;
  const counts = [
    { kind: "chose" as const, word: "chose an option", count: chose },
    ...POSITIONS.map((kind) => ({
      kind,
      word: kind,
      count: (tally?.[kind] ?? 0) - (kind === "align" ? chose : 0),
    })),
    { kind: "pending" as const, word: "pending", count: pending },
  ].filter(({ count }) => count > 0);
  if (counts.length === 0) return <span />;
  const label = counts.map(({ word, count }) => `${count} ${word}`).join(", ");
  return (
    <span class="tally" role="img" aria-label={label} title={label}>
      {counts.map(({ kind, count }) => (
        <span key={kind} class={kind}>
          {kind !== "chose" && <Icon name={kind === "pending" ? "clock" : kind} />}
          {count} {kind === "chose" && "chose"}
        </span>
      ))}
    </span>
  );
}

const HUES = 6;

export function Agent({ id }: { id: string }) {
  const letters = [...id];
  const hue = letters.reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 0) % HUES || 0;
  return (
    <span class="agent">
      <span class={`avatar hue-${hue}`} data-letter={letters[0]} aria-hidden="true" />
      <bdi>{id}</bdi>
    </span>
  );
}
