import { expect, it } from "vitest";
import {
  button,
  escalate,
  expectTexts,
  heading,
  region,
  serve,
  useBrowser,
} from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

it("shows a deliberation as it arrives, and carries on after the server is killed", async () => {
  // With the page's slow poll off, only the event stream can bring news.
  const initScript = () => void (globalThis.setInterval = () => 0);
  const { page, home, server, post, respond, critique } = await signedIn({ initScript });
  await heading(page, "No decision waits on you").waitFor();

  const id = await post({ protocol: "consensus", subscribers: ["ada", "bo"] });
  await region(page, "In progress").getByRole("link", { name: "Ship it?" }).click();
  const grid = region(page, "Positions").locator("tbody tr");
  await expectTexts(grid).toEqual(["ada Waiting", "bo Waiting"]);
  await respond("ada", id, "align");
  await expectTexts(grid).toEqual(["ada Align", "bo Waiting"]);

  await server.stop("SIGKILL");
  await page.getByText("What you see may be out of date").waitFor();
  await expectTexts(grid).toEqual(["ada Align", "bo Waiting"]);
  await respond("bo", id, "oppose");
  await serve(home, ["serve", "--port", new URL(server.url).port]);
  await expectTexts(grid).toEqual(["ada Align Waiting", "bo Oppose Waiting"]);
  await page.getByText("Live", { exact: true }).waitFor();

  await critique("ada", id, "oppose");
  await critique("bo", id, "oppose");
  await expectTexts(grid).toEqual(["ada Align Oppose changed", "bo Oppose Oppose"]);
  await page.getByText("At least one objection stands.").waitFor();
  await region(page, "Timeline").getByText("Escalated as opposed").waitFor();
});

it("searches, filters and pages, with a URL for each view", async () => {
  const board = await signedIn();
  const { page, visit, post, ok } = board;
  await escalate(board, { topic: "Rotate the keys?" });
  const closed = await post({ topic: "Keep the archive?", body: "It holds the invoices of seven years." });
  await ok("lead", "update", { bulletinId: closed, action: "withdraw" });
  await post({ topic: "Lunch?", protocol: "majority", subscribers: ["di"] });
  const topics = page.locator(".rows a");

  await visit("board");
  await expectTexts(topics).toEqual(["Rotate the keys?", "Lunch?"]);
  await page.getByRole("searchbox").fill("invoice");
  await expectTexts(topics).toEqual(["Keep the archive?"]);
  await expectTexts(page.locator("mark")).toEqual(["invoices"]);
  await page.reload();
  await expectTexts(topics).toEqual(["Keep the archive?"]);
  expect(await page.getByRole("searchbox").inputValue()).toBe("invoice");

  await page.getByLabel("Protocol").selectOption("majority");
  await heading(page, "Nothing matches").waitFor();
  await page.getByRole("searchbox").fill("");
  await expectTexts(topics).toEqual(["Lunch?"]);
  await page.goBack();
  await expectTexts(topics).toEqual(["Keep the archive?"]);

  for (let number = 1; number <= 29; number += 1)
    await post({ topic: `Notice ${number}`, protocol: "fyi" }, "operator");
  await visit("board?status=all");
  await page.getByRole("link", { name: "Next page" }).click();
  await expectTexts(topics).toEqual(["Keep the archive?", "Rotate the keys?"]);

  await visit("bulletin?id=blt-0000");
  await page.getByRole("alert").getByText("blt-0000").waitFor();
  await visit("nowhere");
  await heading(page, "There is no such page").waitFor();
});

it("keeps an objection to an earlier revision first, shows the amendment as a diff, and counts it all", async () => {
  const board = await signedIn();
  const { page, visit, ok, critique } = board;
  const bulletinId = await escalate(board, { body: "Drop the old table on Friday." });
  await ok("lead", "update", { bulletinId, action: "amend", body: "Rename one old table on Friday." });
  await critique("bo", bulletinId, "align", { revision: 2 });

  await visit(`bulletin?id=${bulletinId}`);
  await expectTexts(region(page, "Standing objections and reservations").getByRole("listitem")).toEqual([
    expect.stringMatching(/^cy Oppose critique, revision 1 .* cy says oppose$/),
  ]);
  await expectTexts(page.locator("del, ins")).toEqual(["Drop the", "Rename one"]);
  await button(region(page, "Positions"), "Partial changed").click();
  await expectTexts(page.locator(":focus")).toEqual([expect.stringContaining("bo's reservation")]);

  await visit("insights");
  await page.getByText("1 of 1 posted").waitFor();
  await page
    .getByRole("row", { name: /^cy/ })
    .getByRole("img", { name: /1 oppose/ })
    .waitFor();
});

it("folds a roster of 1,000, with its objector in sight", async () => {
  const { page, visit, post, respond } = await signedIn();
  const subscribers = Array.from({ length: 1000 }, (_, index) => `a${String(index).padStart(3, "0")}`);
  const id = await post({ subscribers });
  await respond("a500", id, "align");
  await respond("a999", id, "oppose");
  await button(region(page, "Cannot be woken"), "Show all 998").waitFor();

  await visit(`bulletin?id=${id}`);
  await page
    .getByText("2 of 1000 answered; silent: a000, a001, a002, a003, a004, a005, a006, a007 and 990 more")
    .waitFor();
  const grid = region(page, "Positions").locator("tbody tr");
  await expectTexts(grid).toEqual([
    "a999 Oppose",
    "a500 Align",
    ...subscribers.slice(0, 10).map((agent) => `${agent} Waiting`),
  ]);
  await region(page, "Positions").getByRole("img", { name: "1 align, 1 oppose, 998 pending" }).waitFor();
  await button(region(page, "Positions"), "Show all 1000").click();
  await expect.poll(() => grid.count()).toBe(1000);

  await visit("insights");
  await button(page, "Show all 1000").waitFor();
});

it("counts the votes for each option, and leaves answered wakes out of the timeline", async () => {
  const { page, visit, post, respond, ok } = await signedIn();
  const subscribers = ["ada", "bo", "cy", "di", "ed"];
  const bulletinId = await post({ protocol: "majority", options: ["Cash", "Card", "Cheque"], subscribers });
  for (const [agent, choice] of Object.entries({ ada: "Cash", bo: "Card", cy: "Card", di: "Cheque" }))
    await respond(agent, bulletinId, "align", { choice });
  await ok("operator", "unsubscribe", { bulletinId, subscribers: ["di"] });

  await visit(`bulletin?id=${bulletinId}`);
  await expectTexts(page.locator(".options li")).toEqual(["Cash 1 vote", "Card 2 votes", "Cheque 0 votes"]);
  await page.getByLabel("Wakes and deliveries").check();
  await expectTexts(region(page, "Timeline").getByText("Wake for")).toEqual(["Wake for ed: queued"]);
  await button(page, "Rule").click();
  await page.getByLabel("Approve").check();
  await page.getByRole("radio", { name: "Card Chosen by bo, cy." }).waitFor();
});
