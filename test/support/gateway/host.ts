import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "bulletin-tools");
const NODE_BIN = join(CACHE, "node24", "bin");
export const HOST_PACKAGE = join(CACHE, "host", "node_modules", "openclaw");
const OPENCLAW = join(HOST_PACKAGE, "openclaw.mjs");

export const hasHost = () => existsSync(OPENCLAW);

/** Runs a script on the host's Node, with `stateDir` as OpenClaw's state folder. */
export function hostNode(stateDir: string, args: string[], { env = {}, ...options } = {}) {
  if (!hasHost()) throw new Error("OpenClaw is missing: run scripts/install-host.sh.");
  // The host changes its behaviour when it sees a test runner's variables, and a developer's own
  // OpenClaw or board must stay out of reach.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(VITEST|NODE_ENV$|TEST$|OPENCLAW_|BULLETIN_|npm_(?!config_))/.test(name),
  );
  return execa(join(NODE_BIN, "node"), args, {
    cwd: stateDir,
    extendEnv: false,
    stdin: "ignore",
    env: {
      // The home is empty, but installing a plugin needs the developer's registry and package cache.
      npm_config_userconfig: join(homedir(), ".npmrc"),
      npm_config_cache: join(homedir(), ".npm"),
      ...Object.fromEntries(inherited),
      HOME: stateDir,
      PATH: `${NODE_BIN}${delimiter}${process.env.PATH}`,
      NO_COLOR: "1",
      OPENCLAW_HOME: stateDir,
      OPENCLAW_STATE_DIR: stateDir,
      OPENCLAW_DISABLE_BONJOUR: "1",
      OPENCLAW_NO_AUTO_UPDATE: "1",
      ...env,
    },
    ...options,
  });
}

export const openclaw = (stateDir: string, args: string[], options = {}) =>
  hostNode(stateDir, [OPENCLAW, ...args], options);

export const installPlugin = (stateDir: string, tarball: string) =>
  openclaw(stateDir, ["plugins", "install", tarball, "--force", "--accept-capabilities"]);
