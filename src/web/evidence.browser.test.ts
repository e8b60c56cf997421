import { expect, it } from "vitest";
import { region, useBrowser } from "../../test/support/dashboard.ts";
import { deployer, RISKY } from "../../test/support/evidence.ts";

const { signedIn } = useBrowser();

it("shows a held call's risky part, its command line by line, and then its evidence as text", async () => {
  const t = await signedIn({ settings: { guards: { risky: RISKY } }, width: 360 });
  const dev = deployer(t);
  dev.say("trail", "<img src=x>\n**not bold**");
  await t.visit(`bulletin?id=${await dev.hold({ args: { command: 'echo "going"\nbash deploy.sh' } })}`);
  const question = region(t.page, "Question");
  await expect
    .poll(() => question.innerText())
    .toMatch(
      /has the risk data[^]*echo "going"\nbash deploy.sh[^]*Clear out the old orders[^]*<img src=x>\n\*\*not bold/,
    );
  expect(await t.page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
});
