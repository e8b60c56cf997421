import { describe, expect, it } from "vitest";
import {
  button,
  confirm,
  escalate,
  expectTexts,
  link,
  region,
  useBrowser,
  WIDTHS,
} from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

const CODE = [
  "for row in rows:\n    check(row)\n    delete(row)\ncommit()",
  "    after_a_gap()\n\tand_a_tab()",
  "-     removed()\n- and_this()",
].join("\n\n");

describe.each(WIDTHS)("at %i px", (width) => {
  it("shows indentation, amendments, quotes and replaced files as written, and the present round", async () => {
    const { page, visit, post, respond, critique, ok } = await signedIn({ width });
    const attach = (text) => ({ attachments: [{ name: "job.py", text }] });
    const options = [String.raw`Use "C:\tmp"`, "Wait"];
    const bulletinId = await post({
      protocol: "review",
      subscribers: ["ada"],
      options,
      ...attach("old()\n"),
    });
    for (const [at, body] of ["Run `it` **now**", "Later", CODE].entries()) {
      await respond("ada", bulletinId, "oppose", { revision: at + 1 });
      await ok("lead", "update", { bulletinId, action: "amend", body, ...attach("new()\n") });
    }
    await respond("ada", bulletinId, "partial", { revision: 4, choice: options[0] });
    await ok("lead", "update", { bulletinId, action: "contest", note: "Why?" });
    await critique("ada", bulletinId, "oppose", { revision: 4 });
    await visit(`bulletin?id=${bulletinId}`);

    const timeline = region(page, "Timeline");
    await timeline.getByText(String.raw`partial for “Use "C:\tmp"”`).waitFor();
    expect((await region(page, "Question").locator(".prose p").allInnerTexts()).join("\n\n")).toBe(CODE);
    expect(await region(page, "What each amendment tried").innerText()).toContain("+ Run `it` **now**");
    for (const fold of ["what changed", "as it was"]) await timeline.getByText(fold).click();
    await expectTexts(timeline.locator(".attached")).toEqual(["@@ -1,1 +1,1 @@ -old() +new()", "old()"]);

    for (const cell of [".grid tbody th", ".grid tbody td:last-child"]) {
      const box = await page.locator(cell).boundingBox();
      expect([box.x >= 0, box.x + box.width <= width], cell).toEqual([true, true]);
    }
  });

  it("shows the counts that decide", async () => {
    const { page, visit, post, respond, ok } = await signedIn({ width });
    const ruled = await post({ topic: "Oldest" });
    await ok("operator", "rule", {
      bulletinId: ruled,
      verdict: "approve",
      reason: "Go.",
      conditions: ["Mine"],
    });
    for (let number = 1; number <= 10; number += 1) {
      const bulletinId = await post({ topic: `Newer ${number}`, protocol: "review", subscribers: ["ada"] });
      await respond("ada", bulletinId, "partial");
      await ok("lead", "update", { bulletinId, action: "accept" });
    }
    await page.getByText("10 of 11 are shown").waitFor();
    await expectTexts(page.locator("nav .count, .decision:first-child h3")).toEqual(["1", "Oldest"]);

    const split = await post({ protocol: "majority", options: ["EU", "US"] });
    await respond("ada", split, "align", { choice: "EU" });
    await respond("bo", split, "partial", { choice: "EU" });
    await respond("cy", split, "align", { choice: "US" });
    await visit(`bulletin?id=${split}`);
    await expectTexts(page.locator(".options li")).toEqual(["EU 1 vote (and 1 partial)", "US 1 vote"]);
    await page.getByText('Votes by option: "EU" 1 (and 1 partial), "US" 1').waitFor();

    const passed = await post({ topic: "Passed", protocol: "majority" });
    for (const agent of ["ada", "bo"]) await respond(agent, passed, "align");
    await respond("cy", passed, "oppose");
    await visit(`bulletin?id=${passed}`);
    await expectTexts(page.locator(".outcome.warn")).toEqual([
      expect.stringContaining("2 of 3 answered; late: cy An objection from cy came too late to count."),
    ]);
  });

  it("says what is so after a lost reply, and before an unsubscribe that approves", async () => {
    const board = await signedIn({ width });
    const { page, visit, show } = board;
    const loseReply = (operation) =>
      page.route(`**/api/v1/${operation}`, (route) => route.fetch().then(() => route.abort()), { times: 1 });
    async function send(topic) {
      await link(page, "Post").click();
      for (const [name, text] of Object.entries({
        Question: topic,
        Proposal: "The plan.",
        Subscribers: "ada",
      }))
        await page.getByRole("textbox", { name: new RegExp(`^${name}`) }).fill(text);
      await button(page, "Post the bulletin").click();
    }
    await send("First?");
    await page.getByText("Posted. Nothing can wake").waitFor();
    await loseReply("post");
    await send("Second?");
    await page.getByText("It may have been posted all the same.").waitFor();
    await expectTexts(page.locator(".toast")).toEqual([""]);
    await button(page, "Post the bulletin").click();
    await page.getByText("This was already posted").waitFor();
    await button(page, "Dismiss").click();

    await button(page, "Amend").click();
    await page.getByRole("textbox", { name: /^Proposal/ }).fill("Better.");
    await page.getByLabel("Why").fill("My note");
    await loseReply("update");
    for (const words of ["It may have been done all the same.", "already saved, with its note"]) {
      await button(page, "Amend it").click();
      await page.getByText(words).waitFor();
    }
    await confirm(page, "Cancel");

    const bulletinId = await escalate(board);
    await visit(`bulletin?id=${bulletinId}`);
    await page.getByText("cy says oppose").first().waitFor();
    await button(page, "Unsubscribe").click();
    const warning = page.getByRole("dialog").getByRole("status");
    await page.getByLabel("cy Objects.").check();
    expect(await warning.count()).toBe(0);
    await page.getByLabel("bo Has reservations.").check();
    await warning.getByText("this approves the bulletin without the agreement of cy, bo.").waitFor();
    await confirm(page, "Unsubscribe them");
    expect((await show(bulletinId)).approved).toBe(true);
  });
});
