import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { builtFile } from "../../test/support/cli.ts";
import { button, expectTexts, region, useBrowser, WIDTHS } from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

const MARKUP = [
  "<script>window.ran=1</script>",
  '<img src="/remote.png" onerror="window.ran=1">',
  "[a](javascript:window.ran=1)",
  "[b](data:text/html,x)",
  "![c](http://127.0.0.1/remote.png)",
];
const marked = (field) => `${field} ${MARKUP.join(" ")}`;

it("keeps markup in every field as text, on every page", async () => {
  const { page, visit, server, post, respond, critique, ok } = await signedIn();
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  const choice = "<b>option</b>";
  const bulletinId = await post({
    topic: marked("topic"),
    body: "Plain.",
    protocol: "consensus",
    options: [choice, "Other"],
  });
  await ok("lead", "update", { bulletinId, action: "amend", body: marked("body"), note: marked("note") });
  const words = { response: marked("answer"), revision: 2, choice };
  for (const answer of [respond, critique]) {
    for (const agent of ["ada", "bo", "cy"])
      await answer(agent, bulletinId, "partial", { ...words, reservations: marked("but") });
  }
  async function expectText(...fields) {
    for (const field of fields) await page.getByText(marked(field)).first().waitFor();
    expect(await page.locator('main :is(script, img, b, a:not([href^="#/"]))').count()).toBe(0);
  }

  await expectText("topic", "but");
  await visit("board?q=onerror");
  await expectText("topic");
  await ok("operator", "rule", {
    bulletinId,
    verdict: "approve",
    reason: marked("reason"),
    withConditions: true,
    choice,
    revision: 2,
  });
  await ok("operator", "update", { bulletinId, action: "fulfill", conditionId: "c1", note: marked("met") });
  await visit(`bulletin?id=${bulletinId}`);
  await expectText("topic", "body", "note", "answer", "but", "reason", "met");
  await visit(`new?parent=${encodeURIComponent(marked("address"))}`);
  await expectText("address");

  expect(await page.evaluate(() => window.ran)).toBeUndefined();
  const isOurs = (url) => url.startsWith(`${server.url}/api/v1/`) || url === `${server.url}/assets/icon.svg`;
  expect(requested.filter((url) => !isOurs(url))).toEqual([]);
});

it("has a policy that would stop markup which did get in", async () => {
  const { page } = await signedIn();
  await page.evaluate(() => {
    window.stopped = new Set();
    document.addEventListener("securitypolicyviolation", (event) =>
      window.stopped.add(event.effectiveDirective),
    );
    new Image().src = `http://localhost:${location.port}/assets/icon.svg`;
    void fetch(`http://localhost:${location.port}/healthz`).catch(() => {});
    document.body.setAttribute("style", "color: red");
    try {
      document.body.innerHTML = "<b>markup</b>";
    } catch {
      // The violation is what is checked.
    }
  });
  await expect
    .poll(() => page.evaluate(() => [...window.stopped].toSorted()))
    .toEqual(["connect-src", "img-src", "require-trusted-types-for", "style-src-attr"]);
});

it("renders Markdown without losing a word, and folds a long text", async () => {
  const { page, visit, post } = await signedIn();
  const body = [
    "# Plan",
    "It takes ~5 to ~10 min if a<b && c>d, for `Map<K, V>` in my_table_name. See [the docs](https://docs.example/a).",
    "- [x] **done**\n- [ ] open",
    "| Key | Value |\n| - | - |\n| a | 1 | extra |",
    "```\n<div>\n```",
    "[unused]: https://docs.example/b",
    `${"long ".repeat(1000)}end`,
  ].join("\n\n");
  await visit(`bulletin?id=${await post({ body })}`);
  const question = region(page, "Question");
  await question.getByRole("button", { name: /^Show the other/ }).click();
  await expectTexts(question.locator(".prose")).toEqual([
    "# Plan It takes ~5 to ~10 min if a<b && c>d, for Map<K, V> in my_table_name. See the docs (docs.example). " +
      `- [x] done - [ ] open | Key | Value | | - | - | | a | 1 | extra | <div> [unused]: https://docs.example/b ${"long ".repeat(1000)}end`,
  ]);
  expect(await question.getByRole("link").getAttribute("href")).toBe("https://docs.example/a");

  await visit(`bulletin?id=${await post({ body: "| Key | Value |\n| - | - |\n| a \\| b | 1 |" })}`);
  await expectTexts(question.getByRole("cell")).toEqual(["a | b", "1"]);

  await visit(`bulletin?id=${await post({ body: `${">".repeat(3900)} deep` })}`);
  await question.getByText("deep").waitFor();
  await button(page, "Rule").click();
});

const FACTS = [
  "3*400*12 and 2**8**2",
  "/srv/*/cache/* and src/**/lib/**/a",
  "__init__.py and _private_",
  "f(*args, **kwargs) and rm *.log *.tmp",
  String.raw`\\host\share\*.txt and \.\d+`,
  "# of retries is 3",
  "> 5 ms is slow",
  "+ added\n- removed",
  "1. first\n1. again\n7. seventh",
  "total\n-----",
  "***",
  "&lt; is an entity",
  '[a](https://docs.example "only on Fridays")',
  "www.docs.example/tmp_files_ is gone",
];

it.each(WIDTHS)("shows sums, paths and signs as they were written, at %i px", async (width) => {
  const { page, visit, post, respond } = await signedIn({ width });
  const text = FACTS.join("\n\n");
  const id = await post({ body: text });
  await respond("ada", id, "oppose", { response: text });
  await visit(`bulletin?id=${id}`);
  const written = text.replace(/\s+/g, " ");
  await expectTexts(page.locator(".prose")).toEqual([written, written]);
});

it("shows the marks that would reorder a text, and does not obey them", async () => {
  const { page, visit, post } = await signedIn();
  const text = "Pay \u202e001\u202c now";
  await visit(`bulletin?id=${await post({ body: text, attachments: [{ name: "pay.txt", text }] })}`);
  await region(page, "Attachments").getByText("pay.txt").click();
  const shown = String.raw`Pay \u202e001\u202c now`;
  await expectTexts(page.locator(".prose, .attached")).toEqual([shown, shown]);
});

it("obeys no reordering mark in a topic, an option or a reservation, on any screen", async () => {
  const { page, visit, post, respond } = await signedIn();
  const text = "Pay \u202e001\u202c now";
  const id = await post({ topic: text, options: [text, "Wait"] });
  await respond("ada", id, "partial", { response: text, reservations: text, choice: text });
  for (const screen of [`bulletin?id=${id}`, "board"]) {
    await visit(screen);
    await page
      .getByText(String.raw`Pay \u202e001\u202c now`)
      .first()
      .waitFor();
    expect(await page.locator("body").textContent()).not.toContain("\u202e");
  }
});

it("names no agent's tool when a subscriber is unknown", async () => {
  const { page, visit } = await signedIn({ settings: { agents: { ada: {} } } });
  await visit("new");
  for (const name of [/^Question/, /^Proposal/, /^Subscribers/])
    await page.getByRole("textbox", { name }).fill("zed");
  await button(page, "Post the bulletin").click();
  const problem = await page.getByRole("alert").innerText();
  expect(problem).toContain("You can ask: ada.");
  expect(problem).not.toContain("bulletin_list");
});

it("lets a phone scroll to the last column of a wide table", async () => {
  const { page, visit, post } = await signedIn();
  await page.setViewportSize({ width: 360, height: 800 });
  const body = ["|heading".repeat(20), "|-".repeat(20), `${"|value".repeat(19)}|last`].join("|\n");
  await visit(`bulletin?id=${await post({ body })}`);
  const last = page.getByRole("cell", { name: "last" });
  await page.getByRole("cell", { name: "value" }).first().hover();
  await page.mouse.wheel(5000, 0);
  await expect.poll(async () => (await last.boundingBox()).x).toBeLessThan(340);
  expect((await last.boundingBox()).height).toBeLessThan(40);
});

it("ships at most 100 KB of compressed script", () => {
  expect(gzipSync(readFileSync(builtFile("web/app.js"))).length).toBeLessThanOrEqual(100_000);
});
