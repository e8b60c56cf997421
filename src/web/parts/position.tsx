import { capitalize } from "../../account/phrases.ts";
import { labelState } from "../../account/state.ts";
import { type Position, POSITIONS } from "../../core/bulletin.ts";
import type { Summary } from "../../views/schemas.ts";
import { knownPosition } from "../words.ts";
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
  return <span class={`badge state ${tone}`}>{capitalize(label)}</span>;
}

export function Tally({ tally, pending = 0 }: { tally: Record<Position, number> | null; pending?: number }) {
  const counts = [
    ...POSITIONS.map((position) => ({ word: position, icon: position, count: tally?.[position] ?? 0 })),
    { word: "pending", icon: "clock" as const, count: pending },
  ].filter(({ count }) => count > 0);
  if (counts.length === 0) return <span />;
  const label = counts.map(({ word, count }) => `${count} ${word}`).join(", ");
  return (
    <span class="tally" role="img" aria-label={label} title={label}>
      {counts.map(({ word, icon, count }) => (
        <span key={word} class={word}>
          <Icon name={icon} />
          {count}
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
