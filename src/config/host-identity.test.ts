import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { tempDir, testBoard } from "../../test/support/board.ts";
import { cli } from "../../test/support/cli.ts";
import { registerAgentsChore } from "../delivery/run-worker.ts";
import { describeIdentity } from "./host-identity.ts";

const form = (creature) =>
  `# IDENTITY.md\n\n_Fill this in._\n\n- **Name:**\n  _(pick one)_\n- **Creature:**\n  ${creature}\n` +
  "- **Vibe:** _(sharp? warm?)_\n\n---\n\nAdvice on this file.\n\nNotes:\n\n- Save it here.\n";

it.each([
  [form("_(AI? robot?)_"), null],
  [`---\ntitle: "A template"\n---\n\n${form("_(AI? robot?)_")}`, null],
  [form("Keeper of the databases"), "Keeper of the databases"],
  [
    "\ufeff- Name: Ada\r\n- VIBE: calm\r\n- **Role**: DBA (PostgreSQL)\r\n- Emoji: 🐘\r\n",
    "DBA (PostgreSQL); calm",
  ],
  ["# Ada\n\nI look after\nthe databases.\n", "I look after the databases."],
  ["- **Name:** Ada\n", null],
])("describes %j", (markdown, about) => expect(describeIdentity(markdown)).toBe(about));

it("lists an agent by the IDENTITY.md of its workspace, unless the host describes it or that is a link", async () => {
  const state = tempDir();
  const entries = {
    db: {},
    ops: { description: "Servers." },
    own: { workspace: join(state, "own") },
    sly: {},
  };
  writeFileSync(join(state, "openclaw.json"), JSON.stringify({ agents: { entries } }));
  for (const name of ["mailroom", "workspace-sly", "workspace-db", "workspace-ops", "own"])
    mkdirSync(join(state, name));
  for (const name of ["workspace-db", "workspace-ops", "own"])
    writeFileSync(join(state, name, "IDENTITY.md"), `- Role: In ${name}.`);
  symlinkSync(join(state, "own", "IDENTITY.md"), join(state, "workspace-sly", "IDENTITY.md"));
  const { agents } = JSON.parse((await cli(join(state, "mailroom"), ["agents", "--json"])).stdout);
  expect(agents.map(({ about }) => about)).toEqual(["In workspace-db.", "Servers.", "In own.", null]);
});

it("masks a secret in a description, whether it is read from the host or from what a gateway recorded", async () => {
  const t = testBoard({ hostAgents: ["db"] });
  const about = describeIdentity("- Role: Keeper of postgres://app:hunter2-Xy9@db.example/shop");
  t.board.describeHostAgents = () => [{ id: "db", about }];
  const read = async () =>
    (await t.ok("operator", "list", { agents: true })).agents.find(({ id }) => id === "db").about;
  const masked = await read();
  expect(masked).toMatch(/^Keeper of postgres:\/\/app:\[redacted:[^\]]*\]@db/);
  await registerAgentsChore(t.board, "gateway").run();
  t.board.describeHostAgents = () => [];
  expect(await read()).toBe(masked);
});
