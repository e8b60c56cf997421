import { Command, InvalidArgumentError } from "commander";
import { loadSimulation } from "./simulate-bundle.mjs";

const PROGRESS_EVERY = 500;

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number, from 1.");
  return Number(text);
}

const {
  seeds,
  from,
  seed: replayed,
} = new Command("npm run simulate --")
  .option("--seeds <count>", "how many seeds to run", wholeNumber, 10_000)
  .option("--from <seed>", "the first seed", wholeNumber, 1)
  .option("--seed <seed>", "replay one seed, and print all that happens in it", wholeNumber)
  .parse()
  .opts();

const { openSimulator, describeFailure } = await loadSimulation();
const simulator = await openSimulator();
const [first, count] = replayed ? [replayed, 1] : [from, seeds];
const totals = {};
const startedMs = performance.now();
let failures = 0;

for (let done = 1; done <= count; done += 1) {
  const { seed, violation, trace, scenario, counts } = await simulator.simulate(first + done - 1);
  for (const [what, times] of Object.entries(counts)) totals[what] = (totals[what] ?? 0) + times;
  if (replayed) console.log([JSON.stringify(scenario), ...trace].join("\n"));
  if (violation) {
    failures += 1;
    console.log(describeFailure(seed, violation));
  }
  if (done % PROGRESS_EVERY === 0) console.error(`${done} seeds, ${failures} failed`);
}
simulator.close();

if (!replayed) {
  for (const what of Object.keys(totals).toSorted())
    console.log(`${String(totals[what]).padStart(10)}  ${what}`);
}
console.log(
  `${count - failures} of ${count} seeds held, in ${Math.round((performance.now() - startedMs) / 1000)} s.`,
);
process.exitCode = failures === 0 ? 0 : 1;
