import type { Seating } from "./agent-kinds/kind.ts";
import { isAgentId } from "./groups.ts";
import { AGENT_KINDS, isSeat, kindOf, type Seat } from "./outside-agents.ts";

/** `Seat` is the type of just those agents whose kind has a `seat`. */
export const seatingOf = (seat: Seat) => kindOf(seat).seat as Seating<Seat>;

/** The seat as one word: `ollama/qwen3`, `claude` or `codex:MODEL`. */
export const nameSeat = (seat: Seat): string => seatingOf(seat).toWord(seat);

/** A long name ends in a checksum, so that two which start alike stay apart. */
function makeAgentId(name: string): string {
  const id = name.toLowerCase().replace(/[^a-z0-9_.]+/g, "-");
  if (isAgentId(id)) return id;
  const checksum = Buffer.from(id).reduce((sum, byte) => (sum * 31 + byte) % 36 ** 6, 0);
  return `${id.slice(0, 57)}-${checksum.toString(36)}`;
}

export interface NamedSeat {
  id: string;
  seat: Seat;
  /** The same seat as it is written under `agents`. Neither holds a key. */
  entry: Record<string, string>;
}

/** The reverse of `nameSeat`. Null if the word is no seat, in which case it may be an agent or a group. */
export function readSeatWord(word: string): NamedSeat | null {
  const [seat] = AGENT_KINDS.flatMap((kind) => kind.seat?.fromWord(word.trim()) ?? []).filter(isSeat);
  return seat ? { id: makeAgentId(nameSeat(seat)), seat, entry: seatingOf(seat).toEntry(seat) } : null;
}
