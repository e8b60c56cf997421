import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { launchChromium } from "./chromium.mjs";

// Makes the README's picture: an escalated bulletin on the demo's sample board.
const pathOf = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));

async function signInUrlOf(demo) {
  let printed = "";
  for await (const line of createInterface(demo.stdout)) {
    printed += line;
    if (line.endsWith("}") && !line.startsWith(" ")) return JSON.parse(printed).signInUrl;
  }
  throw new Error("The demo ended before it served the dashboard.");
}

const argv = [pathOf("dist/cli.js"), "demo", "--serve", "--port", "0", "--json"];
const demo = spawn(process.execPath, argv, { stdio: ["ignore", "pipe", "inherit"] });
const ended = once(demo, "exit");
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 860 }, deviceScaleFactor: 1.5 });
  await page.goto(await signInUrlOf(demo));
  await page.locator('main a[href^="#/bulletin?"]').first().click();
  await page.getByRole("table").first().waitFor();
  await page.screenshot({ path: pathOf("docs/dashboard.png") });
} finally {
  await browser.close();
  demo.kill();
  await ended;
}
