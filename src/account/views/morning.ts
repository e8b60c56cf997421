import { closedInFavour } from "../../core/bulletin.ts";
import { DAY_MS } from "../../core/policy.ts";
import type { Reader } from "../../core/visibility.ts";
import { findOpposedLate } from "../../store/attention.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import { type HouseRule, loadHouseRules } from "../../store/house-rules.ts";
import { countWaiting, firstPage, listClosedSince, listWaitingOn } from "../../store/list-bulletins.ts";
import { loadReadable, type Stored } from "../../store/load-bulletins.ts";
import { countDeliveries } from "../../store/outbox/inspect.ts";
import type { Tx } from "../../store/store.ts";
import { sumWakesSince } from "../../store/wakes.ts";
import { excerptOf, type MorningPart, sortIntoPart, writeEntry } from "../morning.ts";
import { readDetail } from "./detail.ts";
import type { Morning, MorningEntry } from "./schemas.ts";
import { summaryOf, timeOf } from "./summary.ts";

/** Of each part, so that the whole is read in ten seconds. */
const MOST_ENTRIES = 5;
/** Keeps a list quick, however busy the day was. */
const MOST_COUNTED = 200;

export const LATE_OBJECTION_LIFE_MS = 7 * DAY_MS;

/** Midnight, in this process's time zone. */
export function startOfYesterday(nowMs: number): number {
  const today = new Date(nowMs);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - 1).getTime();
}

const isOn = (boards: Boards, { board }: { board: string }): boolean => boards?.includes(board) ?? true;

async function countNeeds(tx: Tx, boards: Boards): Promise<Morning["needs"]> {
  const opposed = await loadReadable(tx, await findOpposedLate(tx, tx.nowMs - LATE_OBJECTION_LIFE_MS));
  const late = opposed.readable.filter(({ bulletin }) => isOn(boards, bulletin) && closedInFavour(bulletin));
  return {
    ...(await countWaiting(tx, boards)),
    lateObjections: late.length,
    // The outbox is the whole mailroom's.
    deadLetters: boards === null ? await countDeliveries(tx, "dead") : 0,
  };
}

const writeRuleEntry = ({ id, text, operator, board, ruling }: HouseRule): MorningEntry => ({
  bulletinId: ruling?.bulletinId ?? null,
  subject: excerptOf(text),
  facts: `house rule ${id} of ${board}; written by ${operator}`,
  reason: null,
});

/** For an operator. One who is overheard gets no reasons and no house rules. */
export async function readMorning(tx: Tx, reader: Reader, boards: Boards): Promise<Morning> {
  const sinceMs = startOfYesterday(tx.nowMs);
  const closed = await listClosedSince(tx, sinceMs, firstPage(boards, MOST_COUNTED + 1));
  const open = await listWaitingOn(tx, "poster", null, firstPage(boards, MOST_COUNTED + 1));
  const sentBack = await loadReadable(tx, open.slice(0, MOST_COUNTED));
  const bulletins: Stored[] = [
    // Such a call has not closed yet, but it is as stopped as it will be in an hour.
    ...sentBack.readable.filter(({ bulletin }) => bulletin.heldCall),
    ...(await loadReadable(tx, closed.slice(0, MOST_COUNTED))).readable,
  ];
  const parts = bulletins.map((stored) => sortIntoPart(summaryOf(stored, reader)));
  async function readPart(part: MorningPart) {
    const members = bulletins.filter((_, at) => parts[at] === part);
    const entries: MorningEntry[] = [];
    for (const stored of members.slice(0, MOST_ENTRIES))
      entries.push(writeEntry(await readDetail(tx, stored, reader), !reader.isOverheard));
    return { count: members.length, entries };
  }
  const rules = (reader.isOverheard ? [] : await loadHouseRules(tx))
    .filter((rule) => rule.createdAtMs >= sinceMs && isOn(boards, rule))
    .toReversed();
  return {
    since: timeOf(sinceMs),
    needs: await countNeeds(tx, boards),
    stopped: await readPart("stopped"),
    letThrough: await readPart("letThrough"),
    other: await readPart("other"),
    houseRules: { count: rules.length, entries: rules.slice(0, MOST_ENTRIES).map(writeRuleEntry) },
    ...(await sumWakesSince(tx, sinceMs, boards)),
    countedOnly: Math.max(closed.length, open.length) > MOST_COUNTED ? MOST_COUNTED : null,
  };
}
