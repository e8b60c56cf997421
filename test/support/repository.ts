import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempDir } from "./board.ts";

/** A repository with `files` committed on main, and the branch `work` checked out. */
export function makeRepository(files = { "pay.js": "export const fee = 1;\n" }) {
  const dir = realpathSync(tempDir());
  const env = { PATH: process.env.PATH, HOME: tempDir(), GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: dir,
      env,
      encoding: "utf8",
      stdio: "pipe",
    });
  function write(changes) {
    for (const [name, content] of Object.entries(changes)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
  }
  function commit(changes, message = "change") {
    write(changes);
    git("add", "-A");
    git("commit", "-m", message);
  }
  git("init", "-b", "main");
  if (files) {
    commit(files);
    git("checkout", "-b", "work");
  }
  return { dir, env, git, write, commit };
}
