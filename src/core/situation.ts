import {
  type Actor,
  type Bulletin,
  type Clock,
  closedInFavour,
  countAmendmentsLeft,
  countOpenConditions,
  nextDueMs,
  revisionOf,
  rosterOf,
  type Round,
  type WaitingOn,
} from "./bulletin.ts";
import { protocolOf } from "./protocols/index.ts";
import { close, type PosterWait, type Protocol, type Verdict } from "./protocols/protocol.ts";
import { tallyOf, countStandingDissent } from "./tally.ts";

/**
 * The facts that settle what happens next, and who may do what. A view holds them all too, so a reader
 * that has no bulletin, such as the dashboard, asks the same rules as `decide` does.
 */
export interface Situation extends Clock {
  id: string;
  protocol: string;
  rules: Protocol;
  poster: Actor;
  round: Round;
  revision: number;
  closure: { resolution: string } | null;
  roster: string[];
  silent: string[];
  /** The poster's. Null for an operator, who has no limit. */
  amendmentsLeft: number | null;
  /** Whether no objection stands, and all who are in favour chose one option. */
  onlyReservations: boolean;
  /** Whether it has an approval that has yet to take effect. */
  isRevocable: boolean;
}

export function situationOf(bulletin: Bulletin): Situation {
  const { id, protocol, poster, round, closure, waitingOn, deadlineMs, expiresAtMs } = bulletin;
  const rules = protocolOf(bulletin);
  const { silent, count, choices } = countStandingDissent(tallyOf(bulletin));
  return {
    id,
    protocol,
    rules,
    poster,
    round,
    revision: revisionOf(bulletin),
    closure,
    waitingOn,
    deadlineMs,
    expiresAtMs,
    roster: rosterOf(bulletin),
    silent,
    amendmentsLeft: rules.poster.fixedText ? 0 : countAmendmentsLeft(bulletin),
    onlyReservations: count.oppose === 0 && choices.length === 1,
    isRevocable:
      countOpenConditions(bulletin) > 0 || (closedInFavour(bulletin) && bulletin.heldCall?.usedAtMs === null),
  };
}

/** Who acts next, until when, and what happens otherwise. */
export interface Wait {
  on: WaitingOn;
  untilMs: number;
  /** At the end of a round, the protocol weighs the answers that have come. */
  otherwise: Verdict | { type: "weigh_answers" };
}

/** Null if no clock is running. */
export function findWait(situation: Situation): Wait | null {
  const { waitingOn: on, deadlineMs, rules, poster } = situation;
  const untilMs = nextDueMs(situation);
  if (on === null || untilMs === null) return null;
  if (untilMs !== deadlineMs || on === "operator") return { on, untilMs, otherwise: close("stale") };
  const otherwise: Wait["otherwise"] =
    on === "poster" ? rules.poster.waits[poster.kind].otherwise : { type: "weigh_answers" };
  return { on, untilMs, otherwise };
}

/** The terms on which this bulletin waits on its poster, whenever it does. */
export const posterWaitOf = (bulletin: Bulletin): PosterWait =>
  protocolOf(bulletin).poster.waits[bulletin.poster.kind];
