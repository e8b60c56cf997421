import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { HOST_PACKAGE, hasHost, installPlugin } from "../test/support/gateway/host.ts";
import { launchGateway } from "../test/support/gateway/launch.ts";
import { startModel } from "../test/support/gateway/model.ts";
import { type Packed, packPlugin } from "../test/support/gateway/pack.ts";
import { answerWakes, wakeOf } from "../test/support/gateway/scripts.ts";
import { type Figure, quantile, rounded, timed } from "./measure.ts";
import type { Bench } from "./suite.ts";

type Gateway = Awaited<ReturnType<typeof launchGateway>>;
type Model = Awaited<ReturnType<typeof startModel>>;

const POST = [
  "--body=Nothing has read it for 90 days. I would drop it on Friday, after a last dump.",
  "--subscribers=db",
  "--protocol=majority",
];
const OWN_RULES = `## Migrations\n\n${"- Never approve a migration without a backup.\n".repeat(10)}`;
const STARTS = Number(process.env.BENCH_STARTS ?? 5);
/** Linux counts a process's time in hundredths of a second. */
const TICKS_PER_SECOND = 100;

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
  await gateway.kill("SIGTERM");
}

async function measureStart(gateway: Gateway) {
  const wall = (await timed(gateway.start)) / 1000;
  const [user, system] = (await readFile(`/proc/${gateway.pid()}/stat`, "utf8"))
    .replace(/.*\) /, "")
    .split(" ")
    .slice(11);
  await gateway.kill("SIGTERM");
  return { wall, processor: (Number(user) + Number(system)) / TICKS_PER_SECOND };
}

async function measureStarts(gateway: Gateway, enabled: boolean) {
  await gateway.configure({ plugins: { entries: { "bulletin-tools": { enabled } } } });
  // The first start after a change of settings is not typical.
  await measureStart(gateway);
  const samples = [];
  while (samples.length < STARTS) samples.push(await measureStart(gateway));
  return samples;
}

async function* compareStarts(current: Gateway, earlier: Gateway | undefined): AsyncGenerator<Figure> {
  const sides = [];
  for (const [name, gateway] of Object.entries({ "the plugin": current, "the release": earlier })) {
    // Each gateway is its own baseline, since their states differ.
    if (gateway)
      sides.push({
        name,
        loaded: await measureStarts(gateway, true),
        bare: await measureStarts(gateway, false),
      });
  }
  for (const clock of ["wall", "processor"] as const) {
    const added = sides.map(({ name, loaded, bare }): Figure => {
      const [over = [], under = []] = [loaded, bare].map((samples) => samples.map((sample) => sample[clock]));
      return {
        name: `the ${clock} time that ${name} adds to a gateway's start`,
        value: quantile(over, 0.5) - quantile(under, 0.5),
        unit: "s",
        detail: `${over.map(rounded).join(", ")} against ${under.map(rounded).join(", ")}`,
      };
    });
    yield* added;
    const [now = 0, then] = added.map(({ value }) => value);
    if (then === undefined) continue;
    yield {
      name: `the ${clock} time that the plugin adds to a start ÷ the release's`,
      // Noise can make a difference negative, which must not meet the target.
      value: now > 0 && then > 0 ? now / then : Number.NaN,
      target: 0.5,
      detail: `${rounded(now)} ÷ ${rounded(then)} s`,
    };
  }
}

async function installRelease(tarball: string, dir: string): Promise<Packed> {
  await mkdir(dir);
  await installPlugin(dir, tarball);
  return { tarball, installed: join(dir, "extensions", "bulletin-tools") };
}

/** BENCH_RELEASE is the absolute path of an earlier release's tarball, to compare with. */
export default async function* ({ scratchDir }: Bench): AsyncGenerator<Figure> {
  if (!hasHost()) return console.error("Skipped the gateway benchmark: run scripts/install-host.sh first.");
  const packed = await packPlugin(process.cwd(), scratchDir);
  const { BENCH_RELEASE } = process.env;
  const release = BENCH_RELEASE
    ? await installRelease(BENCH_RELEASE, join(scratchDir, "release"))
    : undefined;
  const model = await startModel(answerWakes());
  let current, earlier;
  try {
    current = await launchGateway(packed, { model, agents: ["db"] });
    yield* measureWakes(current, model);
    earlier = release && (await launchGateway(release, { model, agents: ["db"] }));
    await earlier?.kill("SIGTERM");
    yield* compareStarts(current, earlier);
  } finally {
    await current?.close();
    await earlier?.close();
    await model.close();
  }
}
