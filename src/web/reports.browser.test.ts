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

describe.each(WIDTHS)("at %i px", (width) => {
  it("says when an act changed nothing or woke nobody, in the form's own words", async () => {
    const { page, visit, post, ok } = await signedIn({ width });
    const bulletinId = await post({ body: "Saved on\r\nWindows." });
    await visit(`bulletin?id=${bulletinId}`);
    async function expectRefusal(label, words) {
      await button(page, label).click();
      await expectTexts(page.getByRole("dialog").getByRole("alert")).toEqual([expect.stringMatching(words)]);
    }

    await button(page, "Amend").click();
    await page.getByLabel("Why").fill("My note");
    await expectRefusal("Amend it", /^Nothing changed: the text is the same/);
    expect(await page.getByLabel("Why").inputValue()).toBe("My note");
    await page.getByRole("textbox", { name: "Question" }).fill("x".repeat(301));
    await expectRefusal("Amend it", /^“Question” is over its limit/);
    await confirm(page, "Cancel");

    await button(page, "Subscribe").click();
    await page.getByLabel("Agents or groups").fill("ada");
    await expectRefusal("Subscribe them", /^Nothing changed/);
    await confirm(page, "Cancel");
    await button(page, "Unsubscribe").click();
    await expectRefusal("Unsubscribe them", /^“Agents” cannot be left empty/);
    await confirm(page, "Cancel");

    await button(page, "Retry").click();
    await confirm(page, "Reopen the round");
    await page.getByRole("status").getByText("Nothing can wake ada, bo, cy").waitFor();
    await button(page, "Dismiss").click();

    await button(page, "Withdraw").click();
    await page.getByLabel("Why").fill("Mine");
    await ok("lead", "update", { bulletinId, action: "withdraw", note: "Theirs" });
    await expectRefusal("Withdraw it", /already withdrawn by lead. Your note was not kept/);
  });

  it("offers no Cancel once a ruling is sent, then lists its conditions until they are fulfilled", async () => {
    const board = await signedIn({ width });
    const { page, visit, show } = board;
    const id = await escalate(board);
    await visit(`bulletin?id=${id}`);
    await button(page, "Rule").click();
    await page.getByLabel("Reject").check();
    expect(await page.getByLabel("Your own conditions").count()).toBe(0);
    await page.getByLabel("Approve").check();
    await page.getByLabel("Take the reservations").check();
    await page.getByLabel("Your own conditions").fill("Back up first, twice");
    await page.getByRole("textbox", { name: /^Reason/ }).fill("Go.");
    const held = new Promise((resolve) => void page.route("**/api/v1/rule", resolve));
    await button(page, "Record the ruling").click();
    await page.getByText("Waiting for the board").waitFor();
    for (const key of ["Escape", "Escape"]) await page.keyboard.press(key);
    expect([await button(page, "Cancel").count(), await page.getByRole("dialog").count()]).toEqual([0, 1]);
    await (await held).continue();
    await page.getByText("Your ruling is recorded.").waitFor();

    await visit("");
    const open = region(page, "Open conditions").locator(".prose");
    await expectTexts(open).toEqual(["bo's reservation", "Back up first, twice"]);
    await link(page, "Read and fulfil").click();
    await button(page, "Mark fulfilled").first().click();
    await page.getByLabel("How it was met").fill("Done.");
    await confirm(page, "Mark it fulfilled");
    await expectTexts(page.locator(".standing .agent")).toEqual(["cy"]);
    await visit("");
    await expectTexts(open).toEqual(["Back up first, twice"]);
    expect((await show(id)).openConditions).toBe(1);
  });

  it("puts an urgent escalation first, shows the rest on request, and shows a late objection", async () => {
    const { page, post, respond } = await signedIn({ width });
    for (let number = 1; number <= 11; number += 1) {
      const id = await post({
        topic: `Question ${number}`,
        protocol: "majority",
        subscribers: ["ada"],
        urgent: number === 11,
      });
      await respond("ada", id, "abstain");
    }
    const passed = await post({ protocol: "majority" });
    for (const agent of ["ada", "bo"]) await respond(agent, passed, "align");
    await respond("cy", passed, "oppose");

    await region(page, "Objections after approval").getByText("cy says oppose").waitFor();
    const topics = region(page, "Decisions").getByRole("heading", { level: 3 });
    const expected = [11, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10].map((number) => `Question ${number}`);
    await expectTexts(topics).toEqual(expected.slice(0, 10));
    await link(page, "Show more").click();
    await expectTexts(topics).toEqual(expected);
  });

  it("shows a three-way split as no agreement, and keeps its counts when the critique round opens", async () => {
    const { page, visit, post, respond, critique } = await signedIn({ width });
    const choices = { ada: "Cash", bo: "Card", cy: "Cheque" };
    const id = await post({ protocol: "consensus", options: Object.values(choices) });
    for (const [agent, choice] of Object.entries(choices)) await respond(agent, id, "align", { choice });
    await visit(`bulletin?id=${id}`);
    await expectTexts(page.locator(".options small")).toEqual(Array(3).fill("1 vote in the discussion"));
    await button(page, "Rule").click();
    await page.getByLabel("Approve").check();
    await page.getByRole("radio", { name: "Card Chosen by bo in the discussion." }).waitFor();

    for (const [agent, choice] of Object.entries(choices)) await critique(agent, id, "align", { choice });
    for (const [route, count] of Object.entries({ "": 3, board: 3, insights: 2 })) {
      await visit(route);
      await page
        .getByRole("img", { name: `${count} chose an option` })
        .first()
        .waitFor();
      expect(await page.locator(".tally .align").count()).toBe(0);
    }
  });

  it("links a figure in Insights to the bulletins that it counts, and overlaps no figures", async () => {
    const { page, visit, post, respond, clock } = await signedIn({ width });
    const nowMs = clock.nowMs;
    for (const days of [20, 0]) {
      clock.nowMs = nowMs - days * 86_400_000;
      const id = await post({ topic: `${days} days old`, protocol: "majority", subscribers: ["ada"] });
      await respond("ada", id, "align");
    }
    for (const position of ["partial", "oppose", "abstain"])
      await respond("ada", await post({ topic: position }), position);
    await visit("insights?days=7");
    await expectTexts(region(page, "How they ended").getByRole("listitem")).toEqual(["Majority 1"]);
    const spilling = await page
      .locator(".agents :is(th, td), .tiles > li, .bars > li")
      .evaluateAll((boxes) =>
        boxes.filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.textContent),
      );
    expect(spilling).toEqual([]);
    expect(await link(page, "Majority").evaluate((each) => getComputedStyle(each).textDecorationLine)).toBe(
      "underline",
    );
    await link(page, "Majority").click();
    await expectTexts(page.locator(".rows a")).toEqual(["0 days old"]);
    await page.getByLabel("Outcome").selectOption("");
    await expectTexts(page.locator(".rows a")).toEqual(["abstain", "oppose", "partial", "0 days old"]);
  });

  it("lets an operator take the poster's turn in a review, and tells it in one timeline", async () => {
    const { page, visit, post, respond, critique, show } = await signedIn({ width });
    const id = await post(
      { protocol: "review", body: "Deploy on Friday.", subscribers: ["ada"] },
      "operator",
    );
    await respond("ada", id, "oppose", { response: "Nobody is on call." });
    await link(page, "Read and decide").click();
    await button(page, "Amend").click();
    expect(await button(page, "Accept").count()).toBe(0);
    await page.getByRole("textbox", { name: /^Proposal/ }).fill("Deploy on Monday.");
    await page.getByLabel("Why").fill("Kim is on call then.");
    await confirm(page, "Amend it");

    await respond("ada", id, "oppose", { response: "There is no rollback.", revision: 2 });
    await region(page, "Timeline").getByText("There is no rollback.").waitFor();
    await page.getByText("Waits on poster").waitFor();
    await button(page, "Contest").click();
    await page.getByLabel("Your note").fill("The flag is the rollback.");
    await confirm(page, "Send the note");
    await critique("ada", id, "partial", { reservations: "Test the flag.", revision: 2 });
    await button(page, "Accept").click();
    await confirm(page, "Accept them");
    expect((await show(id)).resolution).toBe("conditional");

    await expectTexts(region(page, "Timeline").locator("blockquote, del, ins")).toEqual([
      "Nobody is on call.",
      "Kim is on call then.",
      "Friday",
      "Monday",
      "There is no rollback.",
      "The flag is the rollback.",
      "Test the flag.",
    ]);
    await visit("insights");
    await expectTexts(page.locator(".tiles li", { hasText: /no human|an operator|an objection/ })).toEqual([
      "Ended with no human 0% 0 of 1 that were settled or escalated",
      expect.stringMatching(/^Came to an operator \d+% \d of 1 posted$/),
      expect.stringMatching(/^Changed by an objection 1 /),
    ]);
  });
});
