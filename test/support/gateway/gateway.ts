import { basename, join } from "node:path";
import { inject } from "vitest";
import { merge } from "./config.ts";
import { type GatewayOptions, launchGateway } from "./launch.ts";

const preload = (name: string) => `--require ${JSON.stringify(join(import.meta.dirname, name))}`;
const NODE_OPTIONS = `${preload("loopback-only.cjs")} ${preload("keep-compiled.cjs")} --max-semi-space-size=64`;

/** The host's own housekeeping, which costs seconds of processor time and which no test looks at. */
const NO_HOUSEKEEPING = {
  // It would compress the Control UI's files anew in each state folder.
  gateway: { controlUi: { enabled: false } },
  // It would start a thread after each turn, to look for month-old sessions.
  session: { maintenance: { mode: "warn" } },
};

/**
 * Starts a gateway with the package that this test run's set-up packed. One that is given `install`
 * loads all the host's own plugins, as a user's does. Any other loads only those that it needs.
 */
export function startGateway(options: GatewayOptions) {
  const allow = ["bulletin-tools", "memory-core", ...(options.plugins ?? []).map((path) => basename(path))];
  const config = { ...NO_HOUSEKEEPING, ...(!options.install && { plugins: { allow } }) };
  // The host keeps its compiled code in the temporary folder, and that should outlast the run.
  const env = { NODE_OPTIONS, TMPDIR: inject("tmpOnDisk") };
  return launchGateway(inject("packed"), merge({ config, env }, options));
}
