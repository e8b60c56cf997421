import { execFileSync } from "node:child_process";
import { launch } from "puppeteer-core";
import { expect, it, onTestFinished } from "vitest";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { escalate, serve } from "../../test/support/dashboard.ts";

// Playwright drives only its own build of Firefox. Puppeteer drives a stock one, over WebDriver BiDi.
async function launchFirefox() {
  const executablePath =
    process.env.FIREFOX ?? execFileSync("which", ["firefox-esr"], { encoding: "utf8" }).trim();
  const browser = await launch({
    browser: "firefox",
    executablePath,
    env: { PATH: process.env.PATH, HOME: tempDir() },
    timeout: 90_000,
  });
  onTestFinished(() => browser.close());
  return browser;
}

it("signs in, follows live, keeps a draft, rules, searches and signs out in Firefox", async () => {
  const board = testBoard();
  board.clock.nowMs = Date.now();
  const [server, browser] = await Promise.all([serve(board.home), launchFirefox()]);
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error));
  const see = (text) => page.waitForFunction((words) => document.body.innerText.includes(words), {}, text);
  const press = (selector, text) => page.locator(`${selector}::-p-text(${text})`).click();

  await page.goto(server.signInUrl);
  await see("No decision waits on you");
  const id = await escalate(board, { body: "Clear /srv/*/cache/* on PostgreSQL hosts." });
  await press("a", "Read and decide");
  await see("Clear /srv/*/cache/* on");

  await page.setViewport({ width: 360, height: 720 });
  await press(".outcome button", "Rule");
  await page.locator("[value=approve]").click();
  await page.type("[name=reason]", "The risk is small.");
  await page.reload();
  await press(".outcome button", "Rule");
  await press("button", "Record the ruling");
  await see("Ruled: approved");
  expect(await board.show(id)).toMatchObject({ approved: true, closedBy: { note: "The risk is small." } });
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);

  await press("nav a", "Board");
  await page.locator("[type=search]").click();
  await page.keyboard.type("postgres");
  await page.waitForSelector("mark");
  await page.locator('[aria-label="Sign out"]').click();
  await see("Sign in to the board");
  expect(errors).toEqual([]);
});
