import { expect, it } from "vitest";
import { recordWakeEnd, recordWakeStart } from "../store/wakes.ts";
import { region, useBrowser, WIDTHS } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

it.each(WIDTHS)("shows the cost as a part, where a wake's is unknown, at %i px", async (width) => {
  const { page, visit, post, board, configure } = await signedIn({ width });
  configure({ maxCostPerDay: 1 });
  const id = await post();
  await board.store.write(async (tx) => {
    for (const cost_nanos of [1.5e9, null]) {
      const wakeId = await recordWakeStart(tx, 1, { agentId: "ada", round: "discussion", revision: 1 });
      await recordWakeEnd(tx, wakeId, { failure: null, output: null, cost_nanos });
    }
  });
  await visit("insights");
  await page.getByText("2 wakes, at least $1.50 (the cost of 1 wake is unknown)").waitFor();
  await page.getByRole("cell", { name: "at least $1.50" }).waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  await visit(`bulletin?id=${id}`);
  await page.getByText("2 wakes, at least $1.50").waitFor();
  await visit("");
  await region(page, "Wakes").getByText("at least $1.50 of $1.00 in 24 hours").waitFor();
  await region(page, "Wakes").getByText("Raise the setting maxCostPerDay").waitFor();
});
