import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { RISKS } from "../../config/settings.ts";
import { findHolds } from "../match.ts";

const guard = { name: "g", tools: ["*"], risks: RISKS, match: [], except: [], agents: null };
const listReasons = (args, { cwd = "/srv/shop", tool = "Bash", ...more } = {}) =>
  findHolds([{ ...guard, ...more }], { agentId: "dev", tool, args, cwd }).map(
    ({ reason }) => reason.risk ?? reason.kind,
  );

const sections = readFileSync(new URL("fixtures/commands.txt", import.meta.url), "utf8")
  .split(/^\[(?=\w+\]$)/m)
  .slice(1)
  .map((section) => section.trim().split("\n"))
  .map(([heading, ...lines]) => [heading.slice(0, -1), lines.map((line) => line.replaceAll("⏎", "\n"))]);

describe.each([
  ["alone", (command) => command],
  ["among other commands", (command) => `git status &&\n${command}\necho done`],
  ["in a shell of its own", (command) => `sudo bash -c '${command.replaceAll("'", "'\\''")}'`],
])("a command %s", (_, place) => {
  it.each(sections)("has the risk that it is listed under: %s", (risk, commands) => {
    const isWrong = (command) => {
      const found = listReasons({ command: place(command) });
      return risk === "none" ? found.length > 0 : !found.includes(risk);
    };
    expect(commands.length).toBeGreaterThan(30);
    expect(commands.filter(isWrong)).toEqual([]);
  });
});

it("holds only the risks that the guard names", () => {
  expect(listReasons("git push -f; rm -r src; npm publish", { risks: ["git", "publish"] })).toEqual([
    "git",
    "publish",
  ]);
});

it("holds none of this repository's own scripts", () => {
  const cwd = process.cwd();
  const scripts = Object.keys(JSON.parse(readFileSync("package.json", "utf8")).scripts);
  const commands = [...scripts.map((name) => `npm run ${name}`), "npm install", "rm -rf dist", "git push"];
  expect(commands.filter((command) => listReasons({ command }, { cwd }).length > 0)).toEqual([]);
});

it("holds a deletion through a link, or of the folder that the agent works in, even in a temporary folder", () => {
  const [cwd, other] = [tempDir(), tempDir()];
  for (const name of ["src", "build"]) mkdirSync(join(cwd, name));
  symlinkSync(join(cwd, "src"), join(cwd, "dist"));
  symlinkSync(join(cwd, "src"), join(other, "link"));
  const isHeld = (path) => listReasons(`rm -rf ${path}`, { cwd }).length > 0;
  const held = [
    "src",
    "dist",
    "dist/",
    "dist/*",
    cwd,
    `${other}/link/`,
    `${other}/*/`,
    `${cwd.slice(0, -1)}*`,
  ];
  expect(held.filter((path) => !isHeld(path))).toEqual([]);
  expect(["build", "build/*", join(cwd, "build"), other, `${other}/*`].filter(isHeld)).toEqual([]);
});

it.each([
  ["Monitor", { command: "git push -f" }, "git"],
  ["run_shell_command", { command: "git push -f", dir_path: "web" }, "git"],
  ["shell", { command: ["bash", "-lc", "git push -f"] }, "git"],
  ["exec_command", { cmd: "git push -f" }, "git"],
  ["PowerShell", { command: "Remove-Item -LiteralPath C:\\data -Recurse" }, "files"],
  ["PowerShell", { command: "Get-ChildItem | Remove-Item" }, "files"],
  ["PowerShell", { command: "1..2 | ForEach-Object { git push -f }" }, "git"],
  ["gateway_exec", { command: "git push -f" }, "git"],
  ["process", { action: "write", data: "git push -f\r" }, "git"],
  ["process", { action: "paste", text: "DROP TABLE t;" }, "data"],
  ["process", { action: "send-keys", literal: "git push", hex: ["20", "2d"], keys: ["f", "Enter"] }, "git"],
  ["terminal", { action: "input", data: "delete from t;\r" }, "data"],
])("reads %s given %j as a shell", (tool, args, risk) => {
  expect(listReasons(args, { tool, tools: ["exec", "bash"] })).toEqual([risk]);
});

it("finds a risk in another tool's statement or command, but not in what it writes", () => {
  expect(listReasons({ sql: "DELETE FROM t" }, { tool: "mcp__db__run" })).toEqual(["data"]);
  expect(listReasons({ command: "rm -r /srv" }, { tool: "mcp__ssh__run" })).toEqual(["files"]);
  expect(listReasons({ content: "DROP TABLE t" }, { tool: "Write" })).toEqual([]);
  expect(listReasons({ command: "*** Add File: a\n+x\n DROP TABLE t" }, { tool: "apply_patch" })).toEqual([]);
});

it("takes a name that is both a folder and a branch for the branch, as git does", () => {
  const cwd = tempDir();
  for (const name of ["docs", "web", "src", ".git/refs/heads/src"])
    mkdirSync(join(cwd, name), { recursive: true });
  writeFileSync(join(cwd, ".git/refs/heads/docs"), "0a1b\n");
  writeFileSync(join(cwd, ".git/packed-refs"), "0a1b refs/heads/web\n");
  const isHeld = (args) => listReasons(`git checkout ${args}`, { cwd }).length > 0;
  const held = ["src", "-- docs", "docs/", "./docs", "."];
  expect(["docs", "web", ...held].filter(isHeld)).toEqual(held);
});

it("knows a stock tool's script by its opening, and not by its name", () => {
  const cwd = tempDir();
  const body = 'clean() { rm -rf "$dir"; }\n';
  writeFileSync(join(cwd, "configure"), `#! /bin/sh\n# Generated by GNU Autoconf 2.71.\n${body}`);
  writeFileSync(join(cwd, "nvm.sh"), `# Node Version Manager\n${body}`);
  writeFileSync(join(cwd, "gradlew"), `#!/bin/sh\n${body}`);
  expect(listReasons("./configure && . ./nvm.sh", { cwd })).toEqual([]);
  expect(listReasons("./gradlew", { cwd })).toEqual(["files"]);
  expect(listReasons("echo 'rm -r src' >> configure; ./configure", { cwd })).toContain("files");
});

it("holds what it cannot read to the end", () => {
  const endless = `a='eval "$a"; eval "$a"'; eval "$a"`;
  for (const command of [`${"$(".repeat(50)}ls${")".repeat(50)}`, `${"sudo ".repeat(50)}ls`, endless])
    expect(listReasons({ command })).toContain("unread");
});
