import { once } from "node:events";
import { createServer } from "node:http";
import { expect, it, onTestFinished } from "vitest";
import { cli } from "../../test/support/cli.ts";
import { button, escalate, heading, serve, useBrowser, WIDTHS } from "../../test/support/dashboard.ts";

const { newPage, signedIn } = useBrowser();

const tokenOf = (page) => page.evaluate(() => localStorage.getItem("bulletin-token"));

it("signs in once by the link, keeps the token out of logs and history, and revokes it on the way out", async () => {
  const { page, server } = await signedIn();
  const token = await tokenOf(page);
  const code = server.signInUrl.split("code=")[1];
  expect(token).toMatch(/^bulletin_/);
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await page.getByRole("link", { name: "Board", exact: true }).click();
  await page.reload();
  await heading(page, "No open bulletins").waitFor();

  const { entries } = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
  const history = entries.map(({ url }) => url).join(" ");
  expect(history).toContain("#/board");
  expect(server.heard.stderr).toContain("/api/v1/overview");
  for (const text of [history, requested.join(" "), server.heard.stderr]) {
    expect(text).not.toContain(token);
    expect(text).not.toContain(code);
  }
  expect(server.heard.stdout).not.toContain(token);

  const second = await newPage();
  await second.goto(server.signInUrl);
  await second.getByText("That sign-in link was already used").waitFor();
  expect(await tokenOf(second)).toBeNull();

  await button(page, "Sign out").click();
  await heading(page, "Sign in to the board").waitFor();
  const reply = await fetch(`${server.url}/api/v1/overview`, {
    headers: { authorization: `Bearer ${token}` },
  });
  expect(reply.status).toBe(401);
});

it.each(WIDTHS)(
  "says who is signed in, and signs out every tab and every earlier link, at %i px",
  async (width) => {
    const { page, home, server } = await signedIn({ width });
    await page.getByText("Signed in as operator").waitFor();
    const earlier = await tokenOf(page);
    await server.stop();
    const restarted = await serve(home, ["serve", "--port", new URL(server.url).port]);
    const tab = await page.context().newPage();
    await tab.goto(restarted.signInUrl);
    await heading(tab, "Needs you").waitFor();
    const later = await tokenOf(tab);
    expect(later).not.toBe(earlier);

    await button(tab, "Sign out").click();
    for (const each of [tab, page]) await heading(each, "Sign in to the board").waitFor();
    for (const token of [earlier, later]) {
      const reply = await fetch(`${server.url}/api/v1/overview`, {
        headers: { authorization: `Bearer ${token}` },
      });
      expect(reply.status).toBe(401);
    }
  },
);

it("takes a pasted operator's token and no other, stays on the asked page, and notices a revocation", async () => {
  const { home, server } = await signedIn();
  const create = async (...flags) => (await cli(home, ["token", "create", ...flags, "--json"])).json().token;
  const page = await newPage();
  await page.goto(`${server.url}/#/insights`);
  async function paste(token) {
    await page.getByLabel("Operator token").fill(token);
    await button(page, "Sign in").click();
  }

  await paste("“not a token”");
  await page.getByText("That is not a token.").waitFor();
  await paste("bulletin_unknown");
  await page.getByText("That token is unknown, expired or revoked. Make another").waitFor();
  await paste(await create("--agent", "ada"));
  await page.getByText("Only an operator").waitFor();
  await paste(` ${await create("--operator", "kim")} `);
  await heading(page, "Nothing to count yet").waitFor();
  await page.getByText("Signed in as kim").waitFor();

  expect((await cli(home, ["token", "revoke", "kim"])).code).toBe(0);
  await page.getByText("Your sign-in has expired or was revoked.").waitFor();
  expect(await tokenOf(page)).toBeNull();
});

it("lets a page of another origin change nothing, even with the token, and does not show in its frame", async () => {
  const board = await signedIn();
  const { page, server } = board;
  const bulletinId = await escalate(board);
  const token = await tokenOf(page);
  const site = createServer((_request, response) => {
    response.writeHead(200, { "content-type": "text/html" }).end(`<iframe src="${server.url}/"></iframe>`);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void site.close());
  const send = async ({ url, body, authorization }) => {
    await fetch(url, { method: "POST", body, mode: "no-cors", credentials: "include" }).catch(() => {});
    await fetch(url, { method: "POST", body, headers: { authorization } }).catch(() => {});
  };
  const ruling = {
    url: `${server.url}/api/v1/rule`,
    body: JSON.stringify({ bulletinId, verdict: "approve", reason: "Because." }),
    authorization: `Bearer ${token}`,
  };

  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  await page.evaluate(send, ruling);
  expect((await board.show(bulletinId)).status).toBe("open");
  expect(page.frames()[1].url()).not.toContain(server.url);

  // The very same requests work from the dashboard's own page.
  await page.goto(server.url);
  await page.evaluate(send, ruling);
  expect((await board.show(bulletinId)).status).toBe("closed");
});
