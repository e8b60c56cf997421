import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ratio, timed } from "./measure.ts";
import type { Benchmark } from "./suite.ts";

const GUARDS = {
  risky: { risks: "all", subscribers: ["db", "ops"] },
  shell: { tools: ["exec", "Bash"], match: ["git push*--force", "drop table"], subscribers: ["db", "ops"] },
};

const hook: Benchmark = async function* ({ scratchDir: home, dist }) {
  writeFileSync(join(home, "bulletin-config.json"), JSON.stringify({ guards: GUARDS }));
  const cli = join(dist, "cli.js");
  execFileSync(process.execPath, [cli, "hook", "install", "claude", "--home", home], { env: { HOME: home } });
  const launcher = join(home, ".claude", "bulletin-hook.sh");
  const command = "cd src && npm test -- --run 2>&1 | tail -20 > result.txt";
  const input = JSON.stringify({ cwd: home, tool_name: "Bash", tool_input: { command } });
  // It throws unless the call is let through. A variable such as NODE_EXTRA_CA_CERTS would flatter the ratio.
  const run = (program: string, ...args: string[]) =>
    timed(() => execFileSync(program, args, { input, env: {} }));
  yield await ratio({
    name: "An unguarded call through `bulletin hook` ÷ `node -e 0`",
    over: () => run("/bin/sh", launcher, "hook", "claude", "--as", "dev", "--home", home),
    under: () => run(process.execPath, "-e", "0"),
    target: 2.5,
    samples: 61,
  });
};

export default hook;
