import { inline } from "../../account/phrases.ts";
import { parseDuration } from "../../config/duration.ts";
import { foldName } from "../../config/groups.ts";
import { RESOLUTIONS } from "../../core/bulletin.ts";
import { BulletinError } from "../../common/errors.ts";
import { DAY_MS } from "../../core/policy.ts";
import { PROTOCOLS } from "../../core/protocols/index.ts";
import type { Scope } from "../../search/scope.ts";
import type { Boards } from "../../store/find-bulletins.ts";
import { hasBulletins } from "../../store/list-bulletins.ts";
import type { Tx } from "../../store/store.ts";
import { findBoard, visibleBoards } from "../access/visibility.ts";
import type { ArgumentsOf } from "./arguments.ts";
import type { Context } from "../board.ts";
import { line, oneOf, shown } from "./fields.ts";

/** What `list`, `stats` and `export` can each be narrowed by. */
export const FILTERS = {
  status: oneOf("Only open or closed ones.", ["open", "closed", "all"]),
  board: line("Only this board."),
  protocol: oneOf("Only this protocol.", PROTOCOLS),
  resolution: oneOf("Only this outcome.", RESOLUTIONS),
  agent: line("Posted by or put to this agent."),
  since: shown(line("Posted since: a date, or an age such as 30d."), { placeholder: "when" }),
  until: shown(line("Posted until."), { placeholder: "when", help: "Posted up to and including this date." }),
};

const MOMENT = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;

function readMoment(name: "since" | "until", given: string, nowMs: number): number {
  // A bare number is minutes elsewhere, but here it could as well be a year.
  const ageMs = /[a-z]$/i.test(given) ? parseDuration(given) : null;
  if (ageMs !== null) return nowMs - ageMs;
  const [, day = "", time, zone = "Z"] = MOMENT.exec(given.toUpperCase()) ?? [];
  const ms = Date.parse(`${day}T${time ?? "00:00"}${zone}`);
  // `Date` takes 30 February for a day in March.
  if (!Number.isNaN(ms) && new Date(day).toISOString().startsWith(day)) {
    return name === "until" && time === undefined ? ms + DAY_MS : ms;
  }
  throw new BulletinError(
    "invalid_argument",
    `${name} must be a date (2026-03-16), a time (2026-03-16T10:05Z) or an age (30d), not ${inline(given)}.`,
  );
}

async function boardsNamed(tx: Tx, context: Context, name: string | undefined): Promise<Boards> {
  const visible = await visibleBoards(tx, context);
  if (name === undefined) return visible;
  // An operator may name a board that has left the settings.
  if (visible === null && (await hasBulletins(tx, foldName(name)))) return [foldName(name)];
  return [findBoard(name, visible, context).name];
}

export function scopeOf(context: Context, filters: ArgumentsOf<typeof FILTERS>): Promise<Scope> {
  const { status, board, protocol, resolution, agent, since, until } = filters;
  return context.board.store.read(async (tx) => {
    const sinceMs = since === undefined ? undefined : readMoment("since", since, tx.nowMs);
    const untilMs = until === undefined ? undefined : readMoment("until", until, tx.nowMs);
    if ((sinceMs ?? -Infinity) > (untilMs ?? Infinity)) {
      throw new BulletinError(
        "invalid_argument",
        "since is later than until, so nothing can match. Swap them.",
      );
    }
    return {
      reader: context.caller.actor,
      boards: await boardsNamed(tx, context, board),
      status: status === "all" ? undefined : status,
      protocol,
      resolution,
      agentId: agent === undefined ? undefined : foldName(agent),
      sinceMs,
      untilMs,
    };
  });
}
