import { statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../common/errors.ts";
import { findStateDir } from "./home.ts";
import { loadSettings } from "./load.ts";
import { referenceFiles } from "./references.ts";
import { type Env, GROUPS_FILE, listClosures, type Settings, SETTINGS_FILE } from "./settings.ts";

export interface SettingsSource {
  /** The settings as they now are on disk, or the last good ones while a file is broken. */
  current(): Settings;
}

export interface SettingsOptions {
  env: Env;
  stateDir?: string;
  /** Told once when a file breaks, or closes a board, under a process that has good settings. */
  onProblem?(message: string): void;
}

// File times advance in kernel ticks, so a second write just after a read can leave them unchanged.
const SETTLE_MS = 25;

function readFileStamp(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return "missing";
    const fresh = Math.abs(Date.now() - stats.ctimeMs) < SETTLE_MS;
    return `${stats.ino}:${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}:${fresh ? performance.now() : ""}`;
  } catch (error) {
    // Loading reports this properly, if the file turns out to be needed.
    return messageOf(error);
  }
}

/** Does no I/O until `current` is first called. */
export function openSettings(home: string, { env, stateDir, onProblem }: SettingsOptions): SettingsSource {
  let good: { settings: Settings; stamp: string } | null = null;
  let reported: string | null = null;
  let state = stateDir;
  return {
    current() {
      state ??= findStateDir(home, env);
      const files = [join(home, SETTINGS_FILE), join(home, GROUPS_FILE), ...referenceFiles(home, state)];
      const stamp = files.map(readFileStamp).join("|");
      if (good?.stamp === stamp) return good.settings;
      try {
        const before = good && listClosures(good.settings);
        good = { settings: loadSettings(home, env, state), stamp };
        for (const closure of listClosures(good.settings))
          if (before && !before.includes(closure)) onProblem?.(closure);
        reported = null;
      } catch (error) {
        if (!good) throw error;
        good.stamp = stamp;
        const problem = messageOf(error);
        if (problem !== reported) onProblem?.(`${problem} The last good settings stay in use.`);
        reported = problem;
      }
      return good.settings;
    },
  };
}
