#!/usr/bin/env node
import { failClosed, isHookRun, listCommandWords } from "../guards/hook/fail-closed.ts";
import { loadBuilt } from "./load-built.ts";
import { start } from "./start.ts";

type Hook = typeof import("../guards/hook/judge-event.ts");
type Main = typeof import("./main.ts");

const argv = process.argv.slice(2);
const chunks = `${import.meta.dirname}/chunks`;

// A hook runs before every tool call, so it must not wait for the command line and the board to load.
if (isHookRun(argv)) {
  void failClosed((hook) =>
    (loadBuilt(`${chunks}/hook.js`, "verdict") as Hook).judgeEvent(argv, process, hook),
  );
} else {
  start((loadBuilt(`${chunks}/main.js`, listCommandWords(argv)[0]) as Main).main);
}
