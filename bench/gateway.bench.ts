import { hasHost } from "../test/host/harness/host.ts";
import { launchGateway } from "../test/host/harness/launch.ts";
import { startModel } from "../test/host/harness/model.ts";
import { packPlugin } from "../test/host/harness/pack.ts";
import { answerWakes, wakeOf } from "../test/host/harness/scripts.ts";
import { type Figure, ratio, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";

const POST = [
  "--topic=Drop the legacy_orders table",
  "--body=Nothing has read it for 90 days. I would drop it on Friday, after a last dump.",
  "--subscribers=db",
  "--protocol=majority",
];

export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  if (!hasHost()) return console.error("Skipped the gateway benchmark: run scripts/install-host.sh first.");
  const packed = await packPlugin(process.cwd(), scratchDir);
  const model = await startModel(answerWakes());
  const gateway = await launchGateway(packed, { model, agents: ["db"] });
  try {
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

    const starting = (enabled: boolean) => async () => {
      await gateway.kill("SIGTERM");
      await gateway.configure({ plugins: { entries: { "bulletin-tools": { enabled } } } });
      return (await timed(gateway.start)) / 1000;
    };
    yield await ratio({
      name: "a gateway's start: with the plugin ÷ without",
      over: starting(true),
      under: starting(false),
      samples: 5,
      warmUps: 0,
      unit: "s",
    });
  } finally {
    await gateway.close();
    await model.close();
  }
}
