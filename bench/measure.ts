/** One line of the benchmark's report. */
export interface Figure {
  name: string;
  value: number;
  unit?: string;
  /** The first and third quartiles of the samples. */
  spread?: [number, number];
  /** The most that `value` should be. */
  target?: number;
  detail?: string;
}

/** Takes one sample. Whatever it does outside `timed` is set-up, and is not counted. */
export type Sampler = (round: number) => Promise<number>;

export async function timed(work: () => unknown): Promise<number> {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

export function quantile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.round((samples.length - 1) * share)] ?? Number.NaN;
}

export const rounded = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en");

interface Comparison {
  name: string;
  over: Sampler;
  under: Sampler;
  target?: number;
  samples?: number;
  warmUps?: number;
  unit?: string;
}

/** The two sides take turns, and swap who goes first, so that a noisy moment falls on both. */
export async function ratio(comparison: Comparison): Promise<Figure> {
  const { name, over, under, target, samples = 31, warmUps = 3, unit = "ms" } = comparison;
  const pairs: { over: number; under: number }[] = [];
  for (let round = 0; round < warmUps + samples; round += 1) {
    const pair =
      round % 2 === 0
        ? { over: await over(round), under: await under(round) }
        : { under: await under(round), over: await over(round) };
    if (round >= warmUps) pairs.push(pair);
  }
  const median = (side: "over" | "under"): number =>
    quantile(
      pairs.map((pair) => pair[side]),
      0.5,
    );
  const ratios = pairs.map((pair) => pair.over / pair.under);
  return {
    name,
    value: quantile(ratios, 0.5),
    spread: [quantile(ratios, 0.25), quantile(ratios, 0.75)],
    target,
    detail: `${rounded(median("over"))} ÷ ${rounded(median("under"))} ${unit}`,
  };
}

export const isMissed = ({ value, target }: Figure): boolean => target !== undefined && !(value <= target);

export function formatFigure(figure: Figure): string {
  const { name, value, unit, spread, target, detail } = figure;
  const amount = [rounded(value), unit, spread && `(${spread.map(rounded).join("–")})`]
    .filter(Boolean)
    .join(" ");
  const verdict = target === undefined ? "" : `≤ ${target} ${isMissed(figure) ? "MISSED" : "met"}`;
  return `| ${name} | ${amount} | ${verdict} | ${detail ?? ""} |`;
}

/** The longest that the event loop goes without a turn while `work` runs. */
export async function longestStall(name: string, work: () => unknown): Promise<Figure> {
  let longestMs = 0;
  let lastMs = performance.now();
  function note(): void {
    longestMs = Math.max(longestMs, performance.now() - lastMs);
    lastMs = performance.now();
  }
  const timer = setInterval(note, 1);
  const totalMs = await timed(work).finally(() => clearInterval(timer));
  note();
  return { name, value: longestMs, unit: "ms", detail: `${rounded(totalMs)} ms in all` };
}
