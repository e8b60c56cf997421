import { describe, expect, it } from "vitest";
import {
  button,
  expectTexts,
  heading,
  link,
  region,
  useBrowser,
  WIDTHS,
} from "../../test/support/dashboard.ts";

const { signedIn } = useBrowser();

describe.each(WIDTHS)("at %i px", (width) => {
  it("pages both ways, comes back to where the reader was, and keeps typing from page 2", async () => {
    const { page, visit, post } = await signedIn({ width });
    const id = await post({ topic: "Upgrade PostgreSQL tonight?" });
    for (let number = 1; number <= 61; number += 1)
      await post({ topic: `Notice ${number}`, protocol: "fyi" }, "operator");
    const topics = page.locator(".rows a");
    await visit("board?status=all");
    for (const [step, first] of [
      ["Next", 31],
      ["Next", 1],
      ["Previous", 31],
    ]) {
      await link(page, `${step} page`).click();
      await expectTexts(topics.first()).toEqual([`Notice ${first}`]);
    }

    const readScroll = () => page.evaluate(() => Math.round(scrollY));
    await link(page, "Notice 10").evaluate((row) => row.scrollIntoView({ block: "center" }));
    const top = await readScroll();
    expect(top).toBeGreaterThan(500);
    await link(page, "Notice 10").click();
    await heading(page, "Notice 10").waitFor();
    expect(await readScroll()).toBe(0);
    await page.goBack();
    await expect.poll(readScroll).toBe(top);

    await page.getByRole("searchbox").click();
    await page.keyboard.type("postgres");
    await expectTexts(page.locator("mark")).toEqual(["PostgreSQL"]);
    await page.keyboard.type("ql tonight zebra");
    await page.getByText("These near misses").waitFor();
    expect(await page.getByRole("searchbox").inputValue()).toBe("postgresql tonight zebra");
    await page.getByRole("searchbox").fill(id);
    await expect.poll(() => page.url()).toContain(id);
    await expectTexts(topics).toEqual(["Upgrade PostgreSQL tonight?"]);
    expect(await page.getByText("These near misses").count()).toBe(0);
    for (const route of [`board?status=closed&protocol=fyi&q=${id}`, "board?q=postgres+upgrade"]) {
      await visit("insights");
      await visit(route);
      await expectTexts(topics).toEqual(["Upgrade PostgreSQL tonight?"]);
    }
  });

  it("links a new post to earlier bulletins on its question, for good", async () => {
    const { page, post } = await signedIn({ width });
    const earlier = "Move the session store to Redis?";
    await post({ topic: earlier });
    await link(page, "Post").click();
    await page.getByLabel("Question").fill("Should the session store move to Redis?");
    await page.getByRole("textbox", { name: /^Proposal/ }).fill("The plan.");
    await page.getByRole("textbox", { name: /^Subscribers/ }).fill("ada");
    await button(page, "Post the bulletin").click();
    await region(page, "Timeline").waitFor();
    await page.reload();
    await link(region(page, "Earlier bulletins on much the same question"), earlier).click();
    await expectTexts(page.locator("h1")).toEqual([earlier]);
  });
});
