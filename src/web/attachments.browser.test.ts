import { expect, it } from "vitest";
import { button, expectTexts, region, useBrowser } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

const DIFF = "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1,2 @@\n--- old remark\n+<img src=x>\n select 1;\n";
const makeFile = (name, content) => ({ name, mimeType: "text/plain", buffer: Buffer.from(content) });

it("posts files, shows a diff as a diff, and amends the files and the options away", async () => {
  const { page, visit, ok, show } = await signedIn();
  await visit("new");
  await page.getByLabel("Question").fill("Merge it?");
  await page.getByRole("textbox", { name: "Proposal" }).fill("See the diff.");
  await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada");
  await page.getByRole("textbox", { name: /^Options/ }).fill("now\nlater");
  const picker = page.locator("input[type=file]");
  await picker.setInputFiles(makeFile("logo.png", [0, 1]));
  await page.getByText('"logo.png" is binary').waitFor();
  await picker.setInputFiles([makeFile("fix.diff", DIFF), makeFile("notes.md", "- a list\n")]);
  await button(page, "Remove notes.md").waitFor();
  await button(page, "Post the bulletin").click();

  const attachments = region(page, "Attachments");
  for (const name of ["fix.diff", "notes.md"]) await attachments.getByText(name).click();
  await attachments.getByText("- a list").waitFor();
  await expectTexts(attachments.locator("del")).toEqual(["--- old remark"]);
  await expectTexts(attachments.locator("ins")).toEqual(["+<img src=x>"]);

  const [{ id }] = (await ok("operator", "list")).bulletins;
  async function amend(change) {
    await button(page, "Amend").click();
    await change();
    await button(page, "Amend it").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    return show(id);
  }
  expect(await amend(() => page.getByLabel("Remove the options").check())).toMatchObject({
    options: [],
    attachments: [{}, {}],
  });
  expect((await amend(() => page.getByLabel("Remove the attachments").check())).attachments).toEqual([]);
  await page.getByText('Removed: "fix.diff"').first().waitFor();
  // Only the first amendment changed any text.
  expect(await page.locator(".revised").count()).toBe(1);
});

it("adds each chosen file to the draft, and drops one on request", async () => {
  const { page, visit, ok } = await signedIn({ width: 360 });
  const picker = page.locator("input[type=file]");
  const held = page.locator("input[name=attachments]");
  async function choose(name) {
    await picker.setInputFiles(makeFile(name, DIFF));
    await expect.poll(() => held.inputValue()).toContain(name);
  }
  await visit("new");
  await choose("removed.diff");
  await page.reload();
  await button(page, "Remove removed.diff").click();
  await expect.poll(() => held.inputValue()).toBe("");
  await choose("discarded.diff");
  await button(page, "Discard it").click();
  await expect.poll(() => held.inputValue()).toBe("");

  await page.getByLabel("Question").fill("Merge it?");
  await page.getByRole("textbox", { name: "Proposal" }).fill("See the diff.");
  await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada");
  for (const name of ["fix.diff", "wrong.diff", "more.diff"]) await choose(name);
  await button(page, "Remove wrong.diff").click();
  await page.reload();
  await button(page, "Remove fix.diff").waitFor();
  await button(page, "Post the bulletin").click();
  await region(page, "Attachments").waitFor();
  expect((await ok("operator", "list")).bulletins).toMatchObject([
    { attachments: [{ name: "fix.diff" }, { name: "more.diff" }] },
  ]);
});

it("removes the options when their box was emptied first", async () => {
  const { page, visit, post, show } = await signedIn();
  const id = await post({ options: ["Cash", "Card"] });
  await visit(`bulletin?id=${id}`);
  await button(page, "Amend").click();
  await page.getByRole("textbox", { name: /^Options/ }).fill("");
  await page.getByLabel("Remove the options").check();
  await button(page, "Amend it").click();
  await expect.poll(async () => (await show(id)).options).toEqual([]);
});
