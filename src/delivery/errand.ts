import type { Policy } from "../core/policy.ts";
import { optionsOf } from "../core/bulletin.ts";
import { loadAttachedTexts } from "../store/attachments.ts";
import { loadBulletin, loadRevisions } from "../store/load-bulletins.ts";
import type { Payloads } from "../store/outbox/delivery.ts";
import type { Tx } from "../store/store.ts";
import type { Report } from "./courier.ts";
import type { FailureFacts, Waker, WakeReport } from "./waker.ts";

/** Whom a wake row is for, and at which stage of which bulletin. */
export type Owed = Payloads["wake"] & { seq: number; agentId: string };

/** How one wake ended. `thrown` is the reason, if it failed. */
export interface WakeEnd extends FailureFacts {
  thrown?: string;
}

/** What a wake row asks of its agent: a subscriber's answer, or the poster's move. */
export interface Errand {
  policy: Policy;
  /** Whether the row keeps why the agent was silent, which only a subscriber's account shows. */
  keepsFault: boolean;
  /** What a subscriber is sent, from which its cost is estimated. */
  prompt?: string;
  run(waker: Waker, wakeId: number, signal: AbortSignal): Promise<WakeReport | void>;
  /** Puts the wake on the bill, and gives the reason to wake the agent again, if there is one. */
  settle(tx: Tx, wakeId: number, ending: WakeEnd): Promise<string | null>;
  /** What operators are told once `maxWakes` are spent. */
  explainExhausted(failure: string): string;
  /** What operators are told of a failure that a person must mend. */
  explainUnable(failure: string): string;
}

/** The errand as the board stands now, or why there should be none. */
export type Prepared = Errand | Report;

/** Every text of every revision. A prompt leaves most of them out, and an agent can still look them up. */
export async function readWordings(tx: Tx, seq: number): Promise<string[]> {
  const { bulletin } = await loadBulletin(tx, seq);
  const wordings = (await loadRevisions(tx, seq)).flatMap(({ topic, body, note, revision }) => [
    topic,
    body,
    note ?? "",
    ...optionsOf(bulletin, revision),
  ]);
  return [...wordings, ...(await loadAttachedTexts(tx, seq))];
}
