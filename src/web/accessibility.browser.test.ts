import { readdirSync } from "node:fs";
import axe from "axe-core";
import { expect, it } from "vitest";
import { tempDir } from "../../test/support/board.ts";
import { button, heading, region, serve, useBrowser } from "../../test/support/dashboard.ts";

const { newPage } = useBrowser();

async function faultsOf(page) {
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  return [
    ...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`)),
    ...(overflows ? ["The page is wider than the screen."] : []),
  ];
}

it.each([
  ["light", 1280],
  ["dark", 360],
])("has no axe violation and no overflow on the demo's board: %s, %i px", async (colorScheme, width) => {
  const home = tempDir();
  const demo = await serve(home, ["demo", "--serve"]);
  const page = await newPage({ colorScheme, viewport: { width, height: 800 } });
  await page.addInitScript(axe.source);
  async function check(landmark) {
    await landmark.first().waitFor();
    expect.soft(await faultsOf(page), page.url()).toEqual([]);
  }
  const visit = (route) => page.goto(`${demo.url}/#/${route}`);

  await page.goto(demo.url);
  await check(heading(page, "Sign in to the board"));
  await page.goto(demo.signInUrl);
  await region(page, "Cannot be woken").waitFor();
  await check(region(page, "Dead letters"));
  for (const topic of ["legacy_orders", "v2 API", "Which queue"]) {
    await visit("board?status=all");
    await page.getByRole("link", { name: topic }).click();
    await check(region(page, "Timeline"));
  }
  await button(page, "Rule").click();
  await page.getByLabel("Approve").check();
  await check(page.getByLabel("Kafka"));
  await page.keyboard.press("Escape");
  await visit("board?status=all");
  await check(page.getByText("Ruled: rejected"));
  await visit("board?q=storage");
  await check(page.locator("mark"));
  await visit("insights");
  await check(region(page, "How they ended"));
  await visit("new");
  await check(button(page, "Post the bulletin"));

  expect(await demo.stop()).toMatchObject({ code: 0, stderr: "" });
  expect(readdirSync(home)).toEqual([]);
});
