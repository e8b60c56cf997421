import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mask } from "../src/masking/mask.ts";
import { ratio, timed } from "./measure.ts";
import type { Benchmark } from "./suite.ts";

const MASKING = { known: [], loadKey: async () => "key" };
/** Each starts a rule's match again and again, and none of them ends it. */
const HOSTILE = [
  "password='",
  "mysql ",
  "x://a:",
  "Bearer ",
  "xoxb-",
  " eyJ",
  "-----BEGIN PRIVATE KEY-----\n",
  "$a",
];

const maskHostile = (length: number): Promise<number> =>
  timed(() =>
    mask(
      HOSTILE.map((unit) => unit.repeat(length / unit.length)),
      MASKING,
    ),
  );

const masking: Benchmark = async function* () {
  const names = readdirSync("src", { recursive: true, encoding: "utf8" }).filter(
    (name) => /\.tsx?$/.test(name) && !name.includes(".test."),
  );
  const files = names.map((name) => ({ name, text: readFileSync(join("src", name), "utf8") }));
  const lines = files.flatMap(({ text }) => text.split("\n"));
  const masked = (await mask(files, MASKING)).flatMap(({ text }) => text.split("\n"));
  yield {
    name: "Lines of this project's source that are masked",
    value: lines.filter((line, at) => line !== masked[at]).length,
    target: 0,
    detail: `of ${lines.length.toLocaleString("en")}`,
  };
  yield await ratio({
    name: "Masking 300,000 hostile characters ÷ 30,000",
    over: () => maskHostile(300_000),
    under: () => maskHostile(30_000),
    target: 15,
    samples: 5,
    warmUps: 1,
  });
};

export default masking;
