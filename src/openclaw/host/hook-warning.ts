import type { Chore } from "../../delivery/courier.ts";
import { missingHookSetting } from "./host-config.ts";
import type { HostRuntime } from "./host.ts";

const CHECK_MS = 5000;

const hookWarning = (setting: string): string =>
  "Without the hook permission every wake is a full one: it costs several times as much, and an agent " +
  "reads other agents' text with all its tools, exec and write included. Notices reach only an agent's " +
  `main conversation. To grant it, run: openclaw config set ${setting} true`;

/** Warns once each time the permission goes. A reload can start the service before its new settings are current. */
export function hookWarningChore(runtime: HostRuntime, warn: (message: string) => void): Chore {
  let warnedOf: string | null = null;
  return {
    everyMs: CHECK_MS,
    async run() {
      const missing = missingHookSetting(runtime.config.current());
      if (missing && missing !== warnedOf) warn(hookWarning(missing));
      warnedOf = missing;
    },
  };
}
