import { hasHost } from "../test/host/harness/host.ts";
import { launchGateway } from "../test/host/harness/launch.ts";
import { startModel } from "../test/host/harness/model.ts";
import { packPlugin } from "../test/host/harness/pack.ts";
import { answerWakes, wakeOf } from "../test/host/harness/scripts.ts";
import type { Figure } from "./measure.ts";
import type { Bench } from "./suite.ts";

const POST = [
  "--topic=Drop the legacy_orders table",
  "--body=Nothing has read it for 90 days. I would drop it on Friday, after a last dump.",
  "--subscribers=db",
  "--protocol=majority",
];

/** Sums a figure over the lines of the host's own start-up trace. */
function tracedMs(log: string, pattern: RegExp): number {
  const times = [...log.matchAll(pattern)].map(([, ms]) => Number(ms));
  if (times.length === 0) throw new Error(`The gateway's start-up trace has nothing like ${pattern}.`);
  return times.reduce((sum, ms) => sum + ms);
}

export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  if (!hasHost()) return console.error("Skipped the gateway benchmark: run scripts/install-host.sh first.");
  const packed = await packPlugin(process.cwd(), scratchDir);
  const model = await startModel(answerWakes());
  const env = { OPENCLAW_GATEWAY_STARTUP_TRACE: "1" };
  const gateway = await launchGateway(packed, { model, agents: ["db"], env });
  try {
    const log = gateway.log();
    const loadMs = tracedMs(log, /gateway-load\.plugin\.bulletin-tools .*loadAndRegisterMs=([\d.]+)/g);
    const serviceMs = tracedMs(log, /plugin-services\.bulletin-tools\.bulletin-tools ([\d.]+)ms/g);
    yield {
      name: "the plugin's part of a gateway's start",
      value: loadMs + serviceMs,
      unit: "ms",
      detail: `one start: ${Math.round(loadMs)} ms to load and register, ${Math.round(serviceMs)} ms to start the service`,
    };

    await gateway.turn("db", "Good morning.");
    const [ordinary] = model.requests;
    await gateway.bulletin("post", ...POST, "--wait");
    const wake = model.requests.find(wakeOf);
    if (!ordinary || !wake) throw new Error(`The agent was not woken:\n${gateway.log()}`);
    yield {
      name: "a focused wake's request ÷ an ordinary turn's",
      value: wake.bytes / ordinary.bytes,
      target: 0.25,
      detail: `${wake.bytes} and ${ordinary.bytes} bytes, with a 3 KB persona and the coding tool profile`,
    };
  } finally {
    await gateway.close();
    await model.close();
  }
}
