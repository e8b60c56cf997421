#!/usr/bin/env node
import { failClosed, isHookRun } from "../guards/hook/fail-closed.ts";

const argv = process.argv.slice(2);

// A hook runs before every tool call, so it must not wait for the command line and the board to load.
if (isHookRun(argv)) {
  await failClosed(async (hook) =>
    (await import("../guards/hook/judge-event.ts")).judgeEvent(argv, process, hook),
  );
} else {
  const [{ main }, { start }] = await Promise.all([import("./main.ts"), import("./start.ts")]);
  await start(main);
}
