import { expect, it } from "vitest";
import { button, confirm, escalate, region, textsOf, useBrowser } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

it("remembers a ruling from its form, and then opens with what it stopped and the new rule", async () => {
  const board = await signedIn();
  const { page, visit } = board;
  await escalate(board);
  await page.getByRole("link", { name: "Read and decide" }).click();
  await button(page, "Rule").click();
  await page.getByRole("radio", { name: /^Reject/ }).check();
  await page.getByRole("textbox", { name: /^Reason/ }).fill("Never on <b>Fridays</b>.");
  await page.getByLabel("Remember this as a house rule").check();
  await confirm(page, "Record the ruling");
  await visit("");
  await region(page, "Since yesterday").getByText("New house rules (1)").waitFor();
  const [stopped, rule] = await textsOf(region(page, "Since yesterday").getByRole("listitem"));
  expect(stopped).toMatch(/^Ship it\? from lead; rejected by .* Never on <b>Fridays<\/b>\.$/);
  expect(rule).toMatch(/^Never on <b>Fridays<\/b>\. house rule 1 of general/);
});
