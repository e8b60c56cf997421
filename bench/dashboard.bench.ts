import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Browser } from "playwright-core";
import { launchChromium } from "../scripts/chromium.mjs";
import { type Figure, ratio, rounded, timed } from "./measure.ts";
import { serve } from "./serve.ts";
import type { Bench } from "./suite.ts";

const SMALL = 1000;
const LARGE = 100_000;
const VIEWS = { "the board": "board", "what needs you": "" };

/** Gives a sampler: from an empty tab until the view lists bulletins and the header has its counts. */
async function signIn(browser: Browser, url: string) {
  const page = await browser.newPage();
  await page.goto(url);
  await page.getByText("Live", { exact: true }).waitFor();
  await page.goto("about:blank");
  return async (route: string): Promise<number> => {
    const ms = await timed(async () => {
      await page.goto(new URL(`/#/${route}`, url).href, { waitUntil: "commit" });
      // Checked on every frame. A locator's wait backs off, and would round the time up.
      await page.waitForFunction(
        () =>
          document.querySelector('main a[href^="#/bulletin?"]') &&
          document.querySelector(".pulse")?.textContent === "Live",
      );
    });
    await page.goto("about:blank");
    return ms;
  };
}

export default async function* ({ boardOf, dist }: Bench): AsyncGenerator<Figure> {
  const script = await readFile(join(dist, "web/app.js"));
  yield {
    name: "dashboard script, gzipped",
    value: gzipSync(script).length / 1000,
    unit: "KB",
    target: 100,
    detail: `${rounded(script.length / 1000)} KB before`,
  };

  const [small, large] = [await boardOf(SMALL), await boardOf(LARGE)];
  const browser = await launchChromium();
  const servers = [await serve(dist, small.home), await serve(dist, large.home)] as const;
  try {
    const [openSmall, openLarge] = [
      await signIn(browser, servers[0].signInUrl),
      await signIn(browser, servers[1].signInUrl),
    ];
    for (const [view, route] of Object.entries(VIEWS)) {
      yield await ratio({
        name: `opening ${view} in Chromium: ${rounded(LARGE)} ÷ ${rounded(SMALL)}`,
        over: () => openLarge(route),
        under: () => openSmall(route),
        target: 2,
        samples: 15,
      });
    }
  } finally {
    await browser.close();
    for (const server of servers) await server.kill();
  }
}
