import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { GUARD_KEYS } from "./guards.ts";
import { BOARD_KEYS, INHERITED_KEYS, MAILROOM_KEYS } from "./keys.ts";
import { AGENT_KEYS } from "./outside-agents.ts";

const PAGE = fileURLToPath(new URL("../../docs/settings.md", import.meta.url));
const TABLES = {
  mailroom: MAILROOM_KEYS,
  inherited: INHERITED_KEYS,
  board: BOARD_KEYS,
  agent: AGENT_KEYS,
  guard: GUARD_KEYS,
};

const shown = (fallback) =>
  ["none", "everyone", "every shell"].includes(fallback) ? fallback : `\`${fallback}\``;

// `npx vitest run src/config/reference.test.ts -u` rewrites the tables.
it("documents every key as it is defined", async () => {
  let page = readFileSync(PAGE, "utf8");
  for (const [name, keys] of Object.entries(TABLES)) {
    const rows = Object.entries(keys).map(
      ([key, spec]) => `| \`${key}\` | ${shown(spec.default)} | ${spec.description} |\n`,
    );
    const marker = `<!-- keys: ${name} -->\n`;
    expect(page).toContain(marker);
    const table = `| Key | Default | Meaning |\n| --- | --- | --- |\n${rows.join("")}`;
    page = page.replace(new RegExp(`${marker}(\\|.*\\n)*`), () => marker + table);
  }
  await expect(page).toMatchFileSnapshot(PAGE);
});
