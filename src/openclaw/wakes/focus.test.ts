import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, it } from "vitest";
import { focus, guardFocusedWake } from "./focus.ts";
import { formatWakeLabel, formatSessionKey } from "./sessions.ts";

const wake = { bulletinId: "blt-1", round: "critique", mode: "focused" };
const FILES = ["IDENTITY.md", "SOUL.md"];
let root, workspaceDir;

beforeEach(async () => {
  root = await mkdtemp(join(tmpdir(), "bulletin-focus-"));
  workspaceDir = join(root, "workspace");
  await mkdir(workspaceDir);
});
afterEach(() => rm(root, { recursive: true }));

it("narrows the tools even when the persona cannot be read", async () => {
  await mkdir(join(workspaceDir, "SOUL.md"));
  const { toolsAllow, systemPrompt } = await focus(wake, { agentId: "db", workspaceDir }, FILES);

  expect(toolsAllow).toContain("bulletin_critique");
  expect(toolsAllow).not.toContain("bulletin_respond");
  expect(systemPrompt).toMatch(/^\[Your SOUL.md could not be read.*\n\nYou are the agent db/);
});

it("does not follow a persona file out of the workspace, and says where it cuts a long one", async () => {
  await writeFile(join(root, "private.txt"), "not for the model");
  await symlink(join(root, "private.txt"), join(workspaceDir, "SOUL.md"));
  await writeFile(join(workspaceDir, "IDENTITY.md"), "x".repeat(30_000));
  const { systemPrompt } = await focus(wake, { agentId: "db", workspaceDir }, FILES);

  expect(systemPrompt).not.toContain("not for the model");
  expect(systemPrompt).toMatch(/^x{20000}\n.*The rest is in IDENTITY\.md/);
});

it.each([
  ["focused", "exec", true],
  ["focused", "message", true],
  ["focused", "read", false],
  ["focused", "bulletin_critique", false],
  ["toolless", "read", true],
  ["toolless", "tool_call", true],
  ["full", "exec", false],
])("in a %s wake, blocking %s is %s", (mode, toolName, blocked) => {
  const sessionKey = formatSessionKey("db", formatWakeLabel({ ...wake, mode }, "key"));
  expect(guardFocusedWake({ toolName }, { sessionKey })?.block ?? false).toBe(blocked);
});
