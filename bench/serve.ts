import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";

export interface Server {
  url: string;
  signInUrl: string;
  kill(): Promise<void>;
}

/** `bulletin serve` on a free port, with its rate limit out of reach. */
export async function serve(dist: string, home: string, logFile?: string): Promise<Server> {
  const flags = ["--home", home, "--port", "0", "--rate-limit", "1000000"];
  const child = execa(process.execPath, [join(dist, "cli.js"), "serve", ...flags], {
    env: { OPENCLAW_STATE_DIR: home },
    extendEnv: false,
    stderr: logFile ? { file: logFile } : "ignore",
    buffer: false,
    reject: false,
  });
  async function kill(): Promise<void> {
    child.kill("SIGKILL");
    await child;
  }
  for await (const line of createInterface(child.stdout)) {
    const [signInUrl] = /http:\S+sign-in\S+/.exec(line) ?? [];
    if (signInUrl) return { url: new URL(signInUrl).origin, signInUrl, kill };
  }
  throw new Error("bulletin serve did not start.");
}
