import { describe, expect, it } from "vitest";
import { cli } from "../../test/support/cli.ts";
import { button, confirm, heading, link, useBrowser, WIDTHS } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

describe.each(WIDTHS)("at %i px", (width) => {
  it("keeps a post through Back, a reload and an ended sign-in, and from the next operator", async () => {
    const { page, home, ok } = await signedIn({ width });
    await link(page, "Post").click();
    await page.getByLabel("Question").fill("Half written?");
    await page.getByRole("textbox", { name: /^Proposal/ }).pressSequentially("Two\nlines");
    await page.getByRole("radio", { name: /^Majority/ }).check();
    await page.getByLabel("Urgent").check();
    await page.goBack();
    await link(page, "Post").click();
    await page.reload();
    await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada");

    await cli(home, ["token", "revoke", "operator"]);
    async function signIn(name) {
      const { token } = (await cli(home, ["token", "create", "--operator", name, "--json"])).json();
      await page.getByLabel("Operator token").fill(token);
      await button(page, "Sign in").click();
    }
    await signIn("kim");
    expect(await page.getByRole("textbox", { name: /^Question/ }).inputValue()).toBe("");
    await button(page, "Sign out").click();
    await heading(page, "Sign in to the board").waitFor();
    expect(await page.getByRole("alert").count()).toBe(0);
    await signIn("operator");
    await button(page, "Post the bulletin").click();
    await heading(page, "Half written?").waitFor();
    const [{ id }] = (await ok("operator", "list")).bulletins;
    expect((await ok("operator", "list", { bulletinId: id })).bulletins).toMatchObject([
      { body: "Two\nlines", protocol: "majority", urgent: true, subscribers: ["ada"] },
    ]);
    await link(page, "Post").click();
    expect(await page.getByRole("textbox", { name: /^Question/ }).inputValue()).toBe("");
  });

  it("gives each tab a draft of its own, and hands on one whose tab has closed", async () => {
    const { page, server } = await signedIn({ width });
    const question = (tab) => tab.getByRole("textbox", { name: /^Question/ });
    async function openTab() {
      const tab = await page.context().newPage();
      await tab.goto(`${server.url}/#/new`);
      return tab;
    }
    await link(page, "Post").click();
    await question(page).fill("First?");
    const second = await openTab();
    expect(await question(second).inputValue()).toBe("");
    await question(second).fill("Second?");
    await page.reload();
    expect(await question(page).inputValue()).toBe("First?");
    await second.close();
    await expect.poll(() => page.evaluate(async () => (await navigator.locks.query()).held.length)).toBe(1);
    expect(await question(await openTab()).inputValue()).toBe("Second?");
  });

  it("keeps a ruling through Escape and a reload, for its own bulletin, until it is discarded", async () => {
    const { page, visit, post } = await signedIn({ width });
    const [id, other] = [await post({ options: ["Cash", "Card"] }), await post({ topic: "Other?" })];
    const reason = page.getByRole("textbox", { name: /^Reason/ });
    await visit(`bulletin?id=${id}`);
    await button(page, "Rule").click();
    await page.getByLabel("Approve").check();
    await page.getByLabel("Card").check();
    await reason.fill("Long thought.");
    await page.keyboard.press("Escape");
    await visit(`bulletin?id=${other}`);
    await heading(page, "Other?").waitFor();
    await button(page, "Rule").click();
    expect(await reason.inputValue()).toBe("");

    await page.goBack();
    await page.reload();
    await button(page, "Rule").getByText("draft").click();
    expect([await reason.inputValue(), await page.getByLabel("Card").isChecked()]).toEqual([
      "Long thought.",
      true,
    ]);
    await button(page, "Discard it").click();
    await expect.poll(() => reason.inputValue()).toBe("");
    expect(await page.getByLabel("Approve").isChecked()).toBe(false);
  });

  it("undoes no other edit when an amendment is sent again, or taken up later", async () => {
    const { page, visit, post, ok, show } = await signedIn({ width });
    const bulletinId = await post({ body: "Pay 100 by card on Friday." });
    const amend = (change) => ok("lead", "update", { bulletinId, action: "amend", ...change });
    const proposal = page.getByRole("textbox", { name: /^Proposal/ });
    await visit(`bulletin?id=${bulletinId}`);
    await button(page, "Amend").click();
    await proposal.fill("Pay 100 by card on Monday.");
    await amend({ topic: "Pay it?", body: "Pay 200 by card on Friday." });
    await button(page, "Amend it").click();
    await page.getByText("Nothing was done").waitFor();
    await confirm(page, "Amend it");
    expect(await show(bulletinId)).toMatchObject({ topic: "Pay it?", body: "Pay 200 by card on Monday." });

    await button(page, "Amend").click();
    await proposal.fill("Pay 300 by card on Monday.");
    await amend({ body: "Pay 400 by card on Monday." });
    await page.reload();
    await button(page, "Amend").click();
    expect(await page.getByLabel("Your wording, set aside").inputValue()).toBe("Pay 300 by card on Monday.");
    expect(await proposal.inputValue()).toBe("Pay 400 by card on Monday.");
  });
});

it("loses no keystroke when the browser's storage is full, and says that no draft is kept", async () => {
  const { page, visit } = await signedIn();
  await visit("new");
  await page.evaluate(() => {
    for (let size = 2 ** 23; size >= 1; size /= 2) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        // A smaller one may still fit.
      }
    }
  });
  const question = page.getByRole("textbox", { name: /^Question/ });
  await question.pressSequentially("Is every letter here?");
  await page.getByText("This browser has no room").waitFor();
  expect(await question.inputValue()).toBe("Is every letter here?");
});
