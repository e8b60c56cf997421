import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOST_PACKAGE, hasHost } from "../test/support/gateway/host.ts";
import { launchGateway } from "../test/support/gateway/launch.ts";
import { startModel } from "../test/support/gateway/model.ts";
import { packPlugin } from "../test/support/gateway/pack.ts";
import { answerWakes, wakeOf } from "../test/support/gateway/scripts.ts";
import type { Figure } from "./measure.ts";
import type { Bench } from "./suite.ts";

type Gateway = Awaited<ReturnType<typeof launchGateway>>;
type Model = Awaited<ReturnType<typeof startModel>>;

const POST = [
  "--body=Nothing has read it for 90 days. I would drop it on Friday, after a last dump.",
  "--subscribers=db",
  "--protocol=majority",
];
const OWN_RULES = `## Migrations\n\n${"- Never approve a migration without a backup.\n".repeat(10)}`;

async function* measureWakes(gateway: Gateway, model: Model): AsyncGenerator<Figure> {
  await gateway.turn("db", "Good morning.");
  const ordinary = model.requests.at(-1);
  const template = await readFile(join(HOST_PACKAGE, "docs/reference/templates/AGENTS.md"), "utf8");
  await writeFile(join(gateway.workspaceOf("db"), "AGENTS.md"), `${template}\n${OWN_RULES}`);

  for (const [index, [name, settings]] of (
    [
      ["a focused wake's request", {}],
      ["the same without AGENTS.md", { wakeFiles: ["IDENTITY.md", "SOUL.md"] }],
    ] as const
  ).entries()) {
    await gateway.writeSettings({ ...settings, boards: { b0: {}, b1: {} } });
    const before = model.requests.length;
    // On a board of its own, so that the first is no precedent for the second.
    await gateway.bulletin(
      "post",
      "--topic=Drop the legacy_orders table",
      `--board=b${index}`,
      ...POST,
      "--wait",
    );
    const wake = model.requests.slice(before).find(wakeOf);
    if (!ordinary || !wake) throw new Error(`The agent was not woken:\n${gateway.log()}`);
    yield {
      name: `${name} ÷ an ordinary turn's`,
      value: wake.bytes / ordinary.bytes,
      target: 0.25,
      detail: `${wake.bytes} and ${ordinary.bytes} bytes, with a 3 KB persona, ${OWN_RULES.length} bytes of rules and the coding tool profile`,
    };
  }
}

export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  if (!hasHost()) return console.error("Skipped the gateway benchmark: run scripts/install-host.sh first.");
  const packed = await packPlugin(process.cwd(), scratchDir);
  const model = await startModel(answerWakes());
  let gateway;
  try {
    gateway = await launchGateway(packed, { model, agents: ["db"] });
    yield* measureWakes(gateway, model);
  } finally {
    await gateway?.close();
    await model.close();
  }
}
