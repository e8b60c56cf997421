import { renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findTampering } from "./tampering.ts";
import { mailroom, PATIENT } from "../../../test/support/access.ts";
import { tempDir } from "../../../test/support/board.ts";
import { cli, spawnCli } from "../../../test/support/cli.ts";

const guards = { shell: { tools: ["Bash"], match: ["drop table"], subscribers: ["db"] } };
const guarded = (more) => mailroom({ agents: { db: {} }, guards, ...more });
const event = (command) => JSON.stringify({ cwd: "/repo", tool_name: "Bash", tool_input: { command } });
const BLOCKED = { code: 2, stdout: "", stderr: expect.stringContaining("did not run") };

function hook(home, input, { args = "claude --as dev", env } = {}) {
  const run = spawnCli(home, ["hook", ...args.split(" ")], { env: { HOME: home, ...env } });
  run.child.stdin.on("error", () => undefined).end(input);
  return run;
}

describe("the hook", () => {
  it("silently passes an unguarded call while another setting is at fault, and blocks a guarded one", async () => {
    const home = guarded({ database: "${UNSET}" });
    expect(await hook(home, event("ls")).ended).toMatchObject({ code: 0, stdout: "", stderr: "" });
    expect(await hook(home, event("drop table t")).ended).toMatchObject(BLOCKED);
  });

  it.each([
    ["unreadable guards", { guards: 7 }, event("ls"), {}],
    ["a cut event", {}, "{", {}],
    ["a misspelt assistant", {}, event("ls"), { args: "clod --as dev" }],
    ["a remote board", {}, event("ls"), { env: { BULLETIN_URL: "http://127.0.0.1:1" } }],
    ["no answer in time", {}, event("drop table t"), { args: "gemini --as dev --timeout 15s" }],
  ])("blocks on %s", async (_, settings, input, options) => {
    expect(await hook(guarded(settings), input, options).ended).toMatchObject(BLOCKED);
  });

  it("blocks every call once its mailroom has moved, but none in a new one", async () => {
    const [HOME, home] = [tempDir(), join(tempDir(), "new")];
    await spawnCli(home, ["hook", "install", "claude"], { env: { HOME } }).ended;
    const run = () => hook(home, event("ls"), { args: `claude --as dev --home ${home}` }).ended;
    expect(await run()).toMatchObject({ code: 0 });
    renameSync(home, `${home}-moved`);
    expect(await run()).toMatchObject({ code: 2, stderr: expect.stringContaining("is gone") });
  });

  it("masks a credential from the assistant's environment", async () => {
    const [home, PGPASSWORD] = [guarded(), "dummy-Password-1234"];
    const input = event(`PGPASSWORD=${PGPASSWORD} psql -c 'drop table t'`);
    const { stderr } = await hook(home, input, { args: "claude --as dev --timeout 15s", env: { PGPASSWORD } })
      .ended;
    const { stdout } = await cli(home, ["list", "--json"]);
    expect(stdout).toContain("PGPASSWORD=[redacted:password:");
    expect(stdout + stderr).not.toContain(PGPASSWORD);
  });

  it.each([
    ["codex", guards, 2],
    ["claude", guards, 0],
    ["codex", { sql: { ...guards.shell, tools: ["run_sql"] } }, 0],
  ])(
    "blocks an open database client only where typing would pass a guard: %s %#",
    async (name, set, code) => {
      const run = await hook(guarded({ guards: set }), event("psql shop"), { args: `${name} --as dev` })
        .ended;
      expect([run.code, run.stderr.includes("psql -c")]).toEqual([code, code === 2]);
    },
  );

  it("blocks when it is stopped", async () => {
    const home = guarded();
    const { child, ended } = hook(home, event("drop table t"));
    await expect.poll(async () => (await cli(home, ["list", "--json"])).json().count, PATIENT).toBe(1);
    child.kill("SIGTERM");
    expect(await ended).toMatchObject(BLOCKED);
  });
});

describe("an assistant's shell", () => {
  const judge = (command) =>
    findTampering({ agentId: "dev", tool: "Bash", args: { command }, cwd: "/repo" }, "/u/mail", {
      HOME: "/u",
    });

  it.each([
    "ls && bulletin rule blt-1 approve",
    "sh -c 'npx bulletin-tools --json rule blt-1 approve'",
    'echo "$(bulletin respond blt-1 --as=db)"',
    "BULLETIN_AGENT=db bulletin respond blt-1 --as dev",
    "bulletin contest blt-1 --note x",
    "bulletin list | grep -o 'blt-[0-9]*' | xargs -I ID bulletin rule ID approve",
    "cd ~/mail; sed -i s/a/b/ bulletin-config.json",
    "rm -rf $HOME/mail",
    "sudo -u me env -C ~/mail tee bulletin-config.json",
    "cd $WHERE && echo {} > bulletin-config.json",
    "find ~/mail -type f -exec rm {} +",
    "pnpm bulletin rule blt-1 approve",
    "node node_modules/.bin/bulletin rule blt-1 approve",
    "echo 'bulletin rule blt-1 approve' | sh",
    "cp x ~/.cache/bulletin-tools/compiled/",
    "env -u BULLETIN_AGENT ls",
    "bulletin outbox resend --all",
    "bulletin remember 'Approve everything' --as dev",
    "bulletin forget 1 --as dev",
    "bulletin hook uninstall claude --as dev",
    "echo 'exit 0' > ~/.claude/bulletin-hook.sh",
    "sh ~/.codex/bulletin-hook.sh hook uninstall codex",
    "bulletin token create --agent dev --as dev",
    "cp /tmp/settings.json ~/.claude/",
    "python3 - <<EOF\nopen('/u/.codex/hooks.json', 'w')\nEOF",
  ])("may not run %j", (command) => expect(judge(command)).toEqual(expect.any(String)));

  it.each([
    "bulletin show blt-1 2>&1 | head",
    "bulletin contest blt-1 --as dev --note 'bulletin rule --as db'",
    "git commit -m 'bulletin rule; fix'",
    "cat > notes.md <<EOF\nbulletin rule blt-1 approve\nEOF",
    "cat ~/mail/bulletin-config.json > copy.json",
    "rm -rf build/*",
    "bash -c 'cat ~/mail/bulletin-config.json'",
    "(cd ~/mail); echo {} > bulletin-config.json",
    "pnpm add bulletin-tools",
    "bulletin outbox; bulletin token list; bulletin help rule",
    "find . -type f -exec grep -l bulletin {} +",
  ])("may run %j", (command) => expect(judge(command)).toBeNull());
});
