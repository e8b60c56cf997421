import { type Settings, SETTINGS_FILE } from "../../config/settings.ts";
import type { WorkerPresence } from "../../store/workers.ts";
import { getTraits } from "../connect/platform-traits.ts";

/** Why a tap would not reach the board. */
export interface Obstacle {
  cause: string;
  /** Null where nothing can be done about it. */
  fix: string | null;
}

export const useHostsBot = (platform: string): string =>
  `Set botToken in ${SETTINGS_FILE} to the token of the bot that OpenClaw uses on ${platform}.`;

export function findSettingsObstacle({ platform, botToken, operators }: Settings): Obstacle | null {
  if (getTraits(platform).hostOnly) return { cause: `${platform} has none`, fix: null };
  if (botToken === null)
    return { cause: "messages sent through OpenClaw are plain text", fix: useHostsBot(platform) };
  if (operators.length > 0) return null;
  return { cause: "nobody may use them", fix: `List user ids as operators in ${SETTINGS_FILE}.` };
}

/** Only a gateway knows whether it gets the bot's taps. It tells other processes among its facts. */
export function findButtonObstacle(settings: Settings, workers: WorkerPresence[]): Obstacle | null {
  const reports = workers
    .map(({ facts }) => facts.buttonObstacle as Obstacle | null | undefined)
    .filter((report) => report !== undefined);
  const noGateway = {
    cause: "taps arrive through OpenClaw, and no gateway is running with this plugin",
    fix: "Start the gateway, if this board has one.",
  };
  return findSettingsObstacle(settings) ?? (reports.includes(null) ? null : (reports[0] ?? noGateway));
}
