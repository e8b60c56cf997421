import { MORNING_PARTS } from "../../account/morning.ts";
import { readMorning } from "../../account/views/morning.ts";
import { DEFAULT_BOARD, type Settings } from "../../config/settings.ts";
import type { Delivery } from "../../store/outbox/delivery.ts";
import type { Tx } from "../../store/store.ts";
import { offerButtons, type Seen } from "../buttons/offer.ts";
import { channelId, findTarget, type Target } from "../connect/connect.ts";
import { getTraits } from "../connect/platform-traits.ts";
import {
  type Alert as AlertContent,
  alertMessage,
  digestMessage,
  isStillWaiting,
  closingMessage,
  wakeCapMessage,
} from "../content/alerts.ts";
import type { Message } from "../format/message.ts";
import { CHAT_READER } from "../threads/past.ts";
import { loadThreadProgress } from "../threads/progress.ts";
import { findWaiting, listBoardsOf } from "./digest.ts";
import { readSeen } from "./shown.ts";

const DIGEST_ENTRIES = 25;

/** A message for a channel, outside any thread. */
export interface Alert {
  target: Target;
  message: Message;
  /** Present if it asked for a decision, and so must be edited when the bulletin changes. */
  asking?: { platform: string; alert: AlertContent; version: number; waiting: boolean };
}

const listMentions = ({ operators, platform }: Settings): string[] =>
  operators.filter((id) => getTraits(platform).userId.test(id));

export function writeWaitingAlert(
  settings: Settings,
  alert: AlertContent,
  seen: Seen,
  withButtons: boolean,
): Message {
  const buttons = withButtons ? offerButtons(seen).map(({ label, data }) => ({ label, data })) : [];
  return { ...alertMessage(alert, seen.detail, listMentions(settings)), buttons };
}

export const threadUrl = async (tx: Tx, seq: number): Promise<string | null> =>
  (await loadThreadProgress(tx, seq))?.thread?.url ?? null;

async function writeDigest(tx: Tx, settings: Settings, channel: string): Promise<Alert | null> {
  const waiting = (await findWaiting(tx, settings)).get(channel) ?? [];
  const boards = listBoardsOf(settings, channel);
  const board = waiting[0]?.board ?? boards[0];
  const target = board && findTarget(settings, board, "escalationChannel");
  if (!target) return null;
  const entries = [];
  for (const { seq } of waiting.slice(0, DIGEST_ENTRIES))
    entries.push({ detail: (await readSeen(tx, seq)).detail, url: await threadUrl(tx, seq) });
  const morning = await readMorning(tx, CHAT_READER, boards);
  if (waiting.length === 0 && MORNING_PARTS.every((part) => morning[part].count === 0)) return null;
  return { target, message: digestMessage(entries, waiting.length, morning) };
}

/** The channel is read from the present settings, so a dead letter that is resent follows a correction. */
export async function writeAlert(
  tx: Tx,
  settings: Settings,
  delivery: Delivery<"alert" | "notify">,
  withButtons = false,
): Promise<Alert | null> {
  const { kind, payload, bulletinSeq } = delivery;
  if (kind === "alert" && payload.reason === "digest") return writeDigest(tx, settings, payload.channel);
  const seen = bulletinSeq === null ? null : await readSeen(tx, bulletinSeq);
  if (kind === "notify") {
    const target = { channel: channelId(settings, payload.target), setting: "closedNotify" };
    // A poster chooses this channel, so it gets nothing that was said on another bulletin.
    const standing = seen?.detail.standing.filter(({ bulletinId }) => !bulletinId) ?? [];
    return seen && { target, message: closingMessage({ ...seen.detail, standing }) };
  }
  if (payload.reason === "wake_cap") {
    const [target] = [DEFAULT_BOARD, ...settings.boards.keys()].flatMap(
      (board) => findTarget(settings, board, "escalationChannel") ?? [],
    );
    return target ? { target, message: wakeCapMessage(payload) } : null;
  }
  const target = seen && findTarget(settings, seen.detail.board, "escalationChannel");
  if (!target || payload.reason === "digest" || payload.reason === "edit") return null;
  const waiting = isStillWaiting(payload, seen.detail);
  const message = waiting
    ? writeWaitingAlert(settings, payload, seen, withButtons)
    : alertMessage(payload, seen.detail, listMentions(settings));
  if (payload.reason !== "escalated" && payload.reason !== "poster_asked") return { target, message };
  return {
    target,
    message,
    asking: { platform: settings.platform, alert: payload, version: seen.version, waiting },
  };
}
