import { DEFAULT_BOARD, type Settings } from "../../config/settings.ts";
import { loadBulletin } from "../../store/load-bulletins.ts";
import type { Delivery } from "../../store/outbox/delivery.ts";
import type { Tx } from "../../store/store.ts";
import { readDetail } from "../../views/detail.ts";
import { type Target, findTarget } from "../connect/channels.ts";
import { channelId } from "../connect/connect.ts";
import { alertMessage, digestMessage, noticeMessage, wakeCapMessage } from "../content/alerts.ts";
import { findWaiting } from "./digest.ts";
import { loadThreadProgress } from "../threads/progress.ts";
import type { Message } from "../format/message.ts";
import { CHAT_READER } from "../threads/past.ts";
import { getTraits } from "../connect/platform-traits.ts";

const DIGEST_ENTRIES = 25;

/** A message for a channel, outside any thread. */
export interface Alert {
  target: Target;
  message: Message;
}

const detailAt = async (tx: Tx, seq: number) => readDetail(tx, await loadBulletin(tx, seq), CHAT_READER);

export const threadUrl = async (tx: Tx, seq: number): Promise<string | null> =>
  (await loadThreadProgress(tx, seq))?.thread?.url ?? null;

async function writeDigest(tx: Tx, settings: Settings, channel: string): Promise<Alert | null> {
  const waiting = (await findWaiting(tx, settings)).get(channel) ?? [];
  const target = waiting[0] && findTarget(settings, waiting[0].board, "escalationChannel");
  if (!target) return null;
  const entries = [];
  for (const { seq } of waiting.slice(0, DIGEST_ENTRIES))
    entries.push({ detail: await detailAt(tx, seq), url: await threadUrl(tx, seq) });
  return { target, message: digestMessage(entries, waiting.length) };
}

/** The channel is read from the present settings, so a dead letter that is resent follows a correction. */
export async function writeAlert(
  tx: Tx,
  settings: Settings,
  delivery: Delivery<"alert" | "notify">,
): Promise<Alert | null> {
  const { kind, payload, bulletinSeq } = delivery;
  if (kind === "alert" && payload.reason === "digest") return writeDigest(tx, settings, payload.channel);
  const detail = bulletinSeq === null ? null : await detailAt(tx, bulletinSeq);
  if (kind === "notify") {
    const target = { channel: channelId(settings, payload.target), setting: "closedNotify" };
    return detail && { target, message: noticeMessage(detail) };
  }
  if (payload.reason === "wake_cap") {
    const [target] = [DEFAULT_BOARD, ...settings.boards.keys()].flatMap(
      (board) => findTarget(settings, board, "escalationChannel") ?? [],
    );
    return target ? { target, message: wakeCapMessage(payload.maxWakesPerDay) } : null;
  }
  const target = detail && findTarget(settings, detail.board, "escalationChannel");
  if (!target || payload.reason === "digest") return null;
  const operators = settings.operators.filter((id) => getTraits(settings.platform).userId.test(id));
  return { target, message: alertMessage(payload, detail, operators) };
}
