import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { launchProfile } from "../../scripts/chromium.mjs";
import { startGateway } from "../../test/support/gateway/gateway.ts";
import { startModel } from "../../test/support/gateway/model.ts";

let model, gateway, browser, page, tab;

async function openTab(privacy) {
  const browser = await launchProfile(
    join(gateway.stateDir, `profile-${privacy.blocksThirdPartyCookies}`),
    privacy,
  );
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.goto(`${gateway.url}/plugin?plugin=bulletin-tools&id=bulletins#token=${gateway.token}`);
  return { browser, page, tab: page.frameLocator('iframe[src*="/bulletin/dashboard"]:visible') };
}

beforeAll(async () => {
  model = await startModel(() => "Noted.");
  // Nothing wakes these two, so the test decides when they answer.
  const settings = { agents: { ada: {}, bo: {} } };
  const config = { gateway: { controlUi: { enabled: true } } };
  gateway = await startGateway({ model, agents: ["lead"], settings, config });
  ({ browser, page, tab } = await openTab({ blocksThirdPartyCookies: false }));
  await tab.getByRole("heading", { name: "No decision waits on you" }).waitFor();
});

afterAll(async () => {
  await browser?.close();
  await gateway?.close();
  await model?.close();
});

it("follows a bulletin in the Control UI's tab, searches, and offers no act", async () => {
  const post = { topic: "Ship it?", body: "The plan.", subscribers: ["ada", "bo"], protocol: "majority" };
  const { bulletinId } = await gateway.invoke("lead", "bulletin_post", post);
  await tab.getByRole("link", { name: "Ship it?" }).click();
  for (const [agent, position, response] of [
    ["ada", "align", "Fine."],
    ["bo", "oppose", "The invoices are not ready."],
  ]) {
    await gateway.bulletin(
      "respond",
      bulletinId,
      "--as",
      agent,
      "--position",
      position,
      "--response",
      response,
    );
  }
  await tab.getByText("No outcome has the support that it needs.").waitFor();
  await tab.getByRole("region", { name: "Timeline" }).getByText("Escalated as split").waitFor();
  await tab.getByText("Read-only").waitFor();
  expect(await tab.locator(".outcome").getByRole("button").count()).toBe(0);

  await tab.getByRole("link", { name: "Board", exact: true }).click();
  for (const words of ["nothing", "invoice"]) {
    await tab.getByRole("searchbox").fill(words);
    await tab.locator(words === "invoice" ? "mark" : ".empty").waitFor();
  }
  await tab.getByRole("link", { name: "Insights" }).click();
  await tab.getByText("1 of 1 posted").waitFor();
});

it("says why it is empty in a browser that blocks third-party cookies", async () => {
  const strict = await openTab({ blocksThirdPartyCookies: true });
  onTestFinished(() => strict.browser.close());
  await strict.tab.getByText("blocks third-party cookies").waitFor();
  expect(await tab.getByText("blocks third-party cookies").count()).toBe(0);
});

it("serves nothing without the gateway's credentials, and only reads with them", async () => {
  const root = `${gateway.url}/bulletin/dashboard`;
  const key = await tab.locator("body").getAttribute("data-tab-key");
  const statusOf = async (path, init = {}) => (await fetch(root + path, init)).status;
  const headers = { authorization: `Bearer ${gateway.token}` };

  expect(await statusOf(`/read/overview?key=${key}`, { headers })).toBe(200);
  expect(await statusOf("/")).toBe(401);
  expect(await statusOf(`/read/overview?key=${key}`)).toBe(401);
  expect(await statusOf(`/read/pause?key=${key}`, { headers })).toBe(404);
  expect(await statusOf(`/read/overview?key=${key}`, { headers, method: "POST" })).toBe(405);
});

it("gives no data to another page's sandboxed frame, though that has the cookie too", async () => {
  const site = createServer((_request, response) => {
    response
      .writeHead(200, { "content-type": "text/html", "content-security-policy": "sandbox allow-scripts" })
      .end();
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  const other = await page.context().newPage();
  onTestFinished(() => other.close());
  await other.goto(`http://127.0.0.1:${site.address().port}/`);
  const read = (path) =>
    other.evaluate(
      (url) =>
        fetch(url, { credentials: "include" }).then(
          (response) => response.json(),
          () => "blocked",
        ),
      `${gateway.url}/bulletin/dashboard${path}`,
    );

  expect(await read("/")).toBe("blocked");
  expect(await read("/read/overview")).toMatchObject({ status: "error", code: "stale_page" });
});

it("comes back by itself after the gateway restarts", async () => {
  await gateway.kill();
  await gateway.start();
  await gateway.invoke("lead", "bulletin_post", {
    topic: "After the restart?",
    body: "Well?",
    subscribers: ["ada"],
  });
  await expect
    .poll(async () => {
      await tab.getByRole("link", { name: /^Needs you/ }).click({ timeout: 5000 });
      return tab.getByRole("link", { name: "After the restart?" }).count();
    })
    .toBe(1);
});
