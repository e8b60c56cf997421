import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadSettings } from "../../../src/config/load.ts";
import { SETTINGS_FILE } from "../../../src/config/settings.ts";

/** Settings as they would be read from a file with this content. */
export function settingsFrom(content: Record<string, unknown>) {
  if (content.botToken && !/^https?:\/\/(127\.0\.0\.1|localhost):/.test(String(content.apiBaseUrl))) {
    throw new Error("A test with a token must point apiBaseUrl at loopback.");
  }
  const home = mkdtempSync(join(tmpdir(), "bulletin-chat-"));
  try {
    writeFileSync(join(home, SETTINGS_FILE), JSON.stringify(content));
    return loadSettings(home, {}, home);
  } finally {
    rmSync(home, { recursive: true });
  }
}
