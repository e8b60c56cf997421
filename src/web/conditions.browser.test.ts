import { expect, it } from "vitest";
import { button, confirm, expectTexts, useBrowser } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

it("quotes what Accept takes on, and counts a condition as a need only if an agent cannot fulfil it", async () => {
  const { page, visit, post, respond, ok } = await signedIn({ width: 360 });
  const id = await post({ protocol: "review", subscribers: ["ada"] });
  await respond("ada", id, "partial", { reservations: "Test the restore." });
  await visit(`bulletin?id=${id}`);
  await button(page, "Accept").click();
  expect(await page.getByRole("dialog").innerText()).toContain("Test the restore.");
  await confirm(page, "Accept them");

  const bulletinId = await post({ topic: "Rotate the key?", subscribers: ["ada"] });
  await ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Yes.", conditions: ["Tell Kim."] });
  await visit("");
  await page.getByText("2 bulletins with open conditions").waitFor();
  await expectTexts(page.getByRole("link", { name: /^Needs you/ })).toEqual(["Needs you 1"]);
});
