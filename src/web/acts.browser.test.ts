import { expect, it } from "vitest";
import {
  button,
  confirm,
  escalate,
  expectTexts,
  heading,
  region,
  useBrowser,
} from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

it("rules on an escalation by keyboard alone, then fulfills its condition", async () => {
  const board = await signedIn();
  const { page, show } = board;
  const id = await escalate(board);
  await region(page, "Decisions").getByText("cy says oppose").waitFor();
  async function tabTo(locator) {
    await locator.waitFor();
    for (let presses = 0; presses < 30; presses += 1) {
      if (await locator.evaluate((element) => element === document.activeElement)) return;
      await page.keyboard.press("Tab");
    }
    throw new Error(`Tab never reached ${locator}.`);
  }

  for (const [target, key] of [
    [page.getByRole("link", { name: "Read and decide" }), "Enter"],
    [button(page, "Rule"), "Enter"],
    [page.getByRole("radio", { name: "Approve Overrules cy." }), "Space"],
    [page.getByLabel("Take the reservations as conditions"), "Space"],
    [page.getByRole("textbox", { name: /^Reason/ }), "Y"],
    [button(page, "Record the ruling"), "Enter"],
  ]) {
    await tabTo(target);
    await page.keyboard.press(key);
  }
  await page.getByText("Conditions open").waitFor();
  expect(await show(id)).toMatchObject({
    approved: false,
    closedBy: { name: "operator", verdict: "approve", note: "Y" },
  });

  await button(page, "Mark fulfilled").click();
  await page.getByLabel("How it was met").fill("Done today.");
  await confirm(page, "Mark it fulfilled");
  await page.getByText("Ruled: approved").waitFor();
  expect(await show(id)).toMatchObject({
    approved: true,
    conditions: [{ raisedBy: "bo", note: "Done today." }],
  });
});

it("refuses a ruling on a view that has changed, shows the change, and keeps what was typed", async () => {
  const { page, visit, post, respond, ok, show } = await signedIn();
  const bulletinId = await post({ body: "Pay on Friday.", options: ["Cash", "Card"] });
  await visit(`bulletin?id=${bulletinId}`);
  await button(page, "Rule").click();
  await page.getByLabel("Approve").check();
  await page.getByLabel("Card").check();
  await page.getByRole("textbox", { name: /^Reason/ }).fill("Nobody objects.");
  const alert = page.getByRole("dialog").getByRole("alert");

  await respond("ada", bulletinId, "align", { response: "Fine.", choice: "Card" });
  await respond("bo", bulletinId, "oppose", { response: "The account is frozen." });
  // The page behind the form has caught up, and that must not count as having read it.
  await page.locator(".standing").waitFor();
  await button(page, "Record the ruling").click();
  await expectTexts(alert.locator(".prose")).toEqual(["The account is frozen.", "Fine."]);

  await ok("lead", "update", { bulletinId, action: "amend", body: "Pay on Monday." });
  await button(page, "Record the ruling").click();
  await expectTexts(alert.locator("del, ins")).toEqual(["Friday", "Monday"]);
  expect((await show(bulletinId)).status).toBe("open");

  await confirm(page, "Record the ruling");
  expect(await show(bulletinId)).toMatchObject({
    approved: true,
    choice: "Card",
    closedBy: { note: "Nobody objects." },
  });
});

it("posts, subscribes, unsubscribes, amends, retries and withdraws", async () => {
  const { page, ok, show } = await signedIn({ settings: { agents: { ada: {}, bo: {}, cy: {} } } });
  await page.getByRole("link", { name: "Post", exact: true }).click();
  await page.getByLabel("Question").fill("Ship it?");
  await page.getByRole("textbox", { name: /^Proposal/ }).fill("The plan.\nIn two lines.");
  await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada, bob");
  await page.getByLabel("Majority").check();
  await page.getByLabel("Options").fill("Now, quickly\n\nLater\n");
  await page.getByLabel("Urgent").check();
  await button(page, "Post the bulletin").click();
  await page.getByRole("alert").getByText("The nearest names are: bo").waitFor();
  await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada, bo");
  await button(page, "Post the bulletin").click();
  await heading(page, "Ship it?").waitFor();
  const [{ id }] = (await ok("operator", "list")).bulletins;
  expect(await show(id)).toMatchObject({
    body: "The plan.\nIn two lines.",
    protocol: "majority",
    urgent: true,
    options: ["Now, quickly", "Later"],
  });

  await button(page, "Subscribe").click();
  await page.getByLabel("Agents or groups").fill("cy");
  await confirm(page, "Subscribe them");
  await button(page, "Unsubscribe").click();
  await page.getByRole("checkbox", { name: "ada" }).check();
  await confirm(page, "Unsubscribe them");
  await button(page, "Amend").click();
  await page.getByRole("textbox", { name: "Question" }).fill("Ship it today?");
  await confirm(page, "Amend it");
  await button(page, "Retry").click();
  await confirm(page, "Reopen the round");
  await button(page, "Withdraw").click();
  await confirm(page, "Withdraw it");
  expect(await show(id)).toMatchObject({
    topic: "Ship it today?",
    revision: 2,
    subscribers: ["bo", "cy"],
    resolution: "withdrawn",
  });
});

it("puts an operator's own bulletin before them when it waits on its poster, to accept", async () => {
  const { page, post, respond, critique, show } = await signedIn();
  const subscribers = ["ada", "bo", "cy", "di"];
  const id = await post({ protocol: "consensus", subscribers }, "operator");
  for (const agent of subscribers) await respond(agent, id, "align");
  for (const agent of subscribers) await critique(agent, id, agent === "di" ? "partial" : "align");

  await page.getByRole("link", { name: "Read and decide" }).click();
  await button(page, "Accept").click();
  await confirm(page, "Accept them");
  expect((await show(id)).resolution).toBe("conditional");
});

it("names who cannot be woken, pauses and resumes, and resends a dead letter", async () => {
  const agents = { ada: { command: [process.execPath, "-e", "process.exit(7)"] }, bo: {} };
  const { page, post, ok } = await signedIn({ settings: { agents, maxWakes: 1 } });
  await post({ subscribers: ["ada", "bo"] });
  await expectTexts(region(page, "Cannot be woken").getByRole("listitem")).toEqual([
    expect.stringMatching(/^bo Owes 1 answer Nothing can wake it/),
  ]);
  await region(page, "Dead letters").getByText("ada gave no answer after 1 wake").waitFor();

  await button(page, "Pause wakes").click();
  await button(page, "Resume wakes").waitFor();
  await button(page, "Resend").click();
  await region(page, "Dead letters").waitFor({ state: "detached" });
  expect(await ok("operator", "outbox")).toMatchObject({ paused: true, deadCount: 0 });

  await button(page, "Resume wakes").click();
  await region(page, "Dead letters").waitFor();
  await region(page, "Wakes").getByText("2 of 500").waitFor();
});

it("takes a second act at once, before the live view has caught up with the first", async () => {
  // Views wait 250 ms between reads. Here that wait never ends.
  const initScript = () => {
    const later = globalThis.setTimeout;
    globalThis.setTimeout = (run, ms) => (ms === 250 ? 0 : later(run, ms));
  };
  const { page, visit, post, show } = await signedIn({ initScript });
  const id = await post();
  await visit(`bulletin?id=${id}`);
  await button(page, "Subscribe").click();
  await page.getByLabel("Agents or groups").fill("di");
  await confirm(page, "Subscribe them");
  await button(page, "Withdraw").click();
  await confirm(page, "Withdraw it");
  expect((await show(id)).resolution).toBe("withdrawn");
});

it("shows an answer beside the one that replaced it, and takes an approval back", async () => {
  const { page, ok, show, visit } = await signedIn();
  const question = { topic: "Ship it?", body: "The plan.", protocol: "review", subscribers: ["ada", "bo"] };
  const { bulletinId } = await ok("lead", "post", question);
  await ok("ada", "respond", { bulletinId, position: "align", response: "Fine." });
  await ok("ada", "respond", {
    bulletinId,
    position: "partial",
    response: "Wait.",
    reservations: "Back up.",
  });
  await ok("operator", "rule", { bulletinId, verdict: "approve", reason: "Go.", withConditions: true });
  await visit(`bulletin?id=${bulletinId}`);
  await page.getByText("response, replaced").waitFor();
  await button(page, "Take back").click();
  await page.getByRole("textbox", { name: /^Reason/ }).fill("Too risky.");
  await confirm(page, "Take it back");
  await page.getByText("Approval taken back").waitFor();
  expect(await show(bulletinId)).toMatchObject({ approved: false, takenBack: { note: "Too risky." } });
  expect(await button(page, "Mark fulfilled").count()).toBe(0);
});
