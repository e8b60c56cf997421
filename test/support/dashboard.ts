import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../../scripts/chromium.mjs";
import { testBoard } from "./board.ts";
import { spawnCli } from "./cli.ts";

/** Starts the built command, and gives what it printed once it listens. */
export async function serve(home, argv = ["serve", "--port", "0"]) {
  const { child, heard, ended } = spawnCli(home, [...argv, "--json"]);
  async function stop(signal = "SIGTERM") {
    child.kill(signal);
    return ended;
  }
  onTestFinished(() => stop());
  await expect
    .poll(() => heard.stdout.endsWith("}\n") || child.exitCode !== null, { timeout: 90_000 })
    .toBe(true);
  const printed = JSON.parse(heard.stdout);
  expect(printed, heard.stderr).toMatchObject({ status: "ok" });
  return { ...printed, heard, stop };
}

/** One browser for the file. Each page that it gives has storage of its own, and must throw nothing. */
export function useBrowser() {
  let browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser?.close());

  async function newPage(options = {}) {
    const context = await browser.newContext(options);
    const page = await context.newPage();
    const errors = [];
    page.on("pageerror", (error) => errors.push(error));
    onTestFinished(async () => {
      await context.close();
      expect(errors).toEqual([]);
    });
    return page;
  }

  /** A board, `bulletin serve` on it in another process, and a page that is signed in. */
  async function signedIn({ settings = {}, initScript = undefined, width = 1280 } = {}) {
    const board = testBoard({ settings });
    board.clock.nowMs = Date.now();
    const [server, page] = await Promise.all([
      serve(board.home),
      newPage({ viewport: { width, height: 720 } }),
    ]);
    if (initScript) await page.addInitScript(initScript);
    await page.goto(server.signInUrl);
    await heading(page, "Needs you").waitFor();
    const visit = (route) => page.goto(`${server.url}/#/${route}`);
    return { ...board, server, page, visit };
  }

  return { newPage, signedIn };
}

export const WIDTHS = [1280, 360];

export const heading = (page, name) => page.getByRole("heading", { name, exact: true });
export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const region = (page, name) => page.getByRole("region", { name, exact: true });

export const link = (page, name) => page.getByRole("link", { name, exact: true });

/** Sends the open form, and waits for it to close. */
export async function confirm(page, label) {
  await button(page, label).click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

export const textsOf = async (locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, " ").trim());

export const expectTexts = (locator) => expect.poll(() => textsOf(locator));

/** A consensus that cy opposes and bo has a reservation about. */
export async function escalate({ post, respond, critique }, args = {}) {
  const id = await post({ protocol: "consensus", ...args });
  for (const agent of ["ada", "bo", "cy"]) await respond(agent, id, "align");
  await critique("ada", id, "align");
  await critique("bo", id, "partial");
  await critique("cy", id, "oppose");
  return id;
}
