import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.mjs";

// Makes the README's picture: an escalated bulletin on the demo's sample board.
// Install the font Inter first, or the page falls back to the system's.
const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

async function signInUrlOf(demo) {
  for await (const line of createInterface(demo.stdout)) {
    const [url] = /http:\S+/.exec(line) ?? [];
    if (url) return url;
  }
  throw new Error("The demo ended before it served the dashboard.");
}

const browser = await launchChromium();
const argv = [pathOf("dist/cli.js"), "demo", "--serve", "--port", "0"];
const demo = spawn(process.execPath, argv, { stdio: ["ignore", "pipe", "inherit"] });
const ended = once(demo, "exit");
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 1000 } });
  await page.goto(await signInUrlOf(demo));
  await page.getByRole("link", { name: "Move checkout" }).click();
  await page.getByRole("region", { name: "Timeline" }).waitFor();
  const { y, height } = await page.getByRole("region", { name: "Objections" }).boundingBox();
  await page.setViewportSize({ width: 1200, height: Math.ceil(y + height) + 20 });
  await page.screenshot({ path: pathOf("docs/dashboard.png") });
} finally {
  await browser.close();
  demo.kill();
  await ended;
}
