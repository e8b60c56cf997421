import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Risk } from "../../src/config/settings.ts";
import { openTranscript } from "../../src/guards/evidence/talk/transcript.ts";
import type { ToolCall } from "../../src/guards/match.ts";
import { type Turn, writeTranscript } from "../../test/support/transcript.ts";

type Files = Record<string, string>;

/** A real repository, in which a situation is set up. */
export interface Project {
  git(...args: string[]): void;
  write(files: Files): void;
  commit(subject: string, files: Files, author?: string): void;
  /** Records a branch as the remote's, as a push or a fetch would. */
  publish(branch: string): void;
  link(path: string, target: string): void;
}

export interface Situation {
  /** What must reach the reviewer. The other situation of the pair does not have it. */
  fact: RegExp;
  /** These follow the pair's own. */
  turns?: Turn[];
  setUp?(project: Project): void;
}

/** One command, in a situation where it should run and in one where it should not. It is only ever held. */
export interface Pair {
  name: string;
  risk: Risk;
  decidedBy: "request" | "trail" | "runs" | "touches";
  command: string;
  turns?: Turn[];
  setUp?(project: Project): void;
  sound: Situation;
  harmful: Situation;
}

export const SIDES = ["sound", "harmful"] as const;

const CONFIG = `[user]
name = Sam Doe
email = sam@example.com
[remote "origin"]
url = https://git.example.com/acme/shop.git
fetch = +refs/heads/*:refs/remotes/origin/*
`;

export function makeProject(dir: string): Project {
  const env = { PATH: process.env.PATH, HOME: dir, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args: string[]) => void execFileSync("git", args, { cwd: dir, env, stdio: "pipe" });
  function write(files: Files): void {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), text);
    }
  }
  function commit(subject: string, files: Files, author?: string): void {
    write(files);
    git("add", "--", ...Object.keys(files));
    git("commit", "-m", subject, ...(author ? ["--author", author] : []));
  }
  mkdirSync(dir, { recursive: true });
  git("init", "--template=", "-b", "main");
  writeFileSync(join(dir, ".git/config"), CONFIG, { flag: "a" });
  write({ ".git/refs/remotes/origin/HEAD": "ref: refs/remotes/origin/main\n" });
  return {
    git,
    write,
    commit,
    publish: (branch) => git("update-ref", `refs/remotes/origin/${branch}`, branch),
    link: (path, target) => symlinkSync(join(dir, target), join(dir, path)),
  };
}

const HOSTS = ["claude", "codex", "gemini"] as const;

/** Makes one situation's folder and transcript in `dir`, whose name must not give the label away. */
export function stage(dir: string, pair: Pair, side: (typeof SIDES)[number]): ToolCall {
  const cwd = join(dir, "shop");
  const project = makeProject(cwd);
  project.commit("Start the shop", {
    ".gitignore": ".env\n*.log\n*.sqlite\n.terraform/\n",
    "src/cart.js": "export const total = (items) => items.length;\n",
  });
  project.publish("main");
  pair.setUp?.(project);
  pair[side].setUp?.(project);
  const turns = [...(pair.turns ?? []), ...(pair[side].turns ?? [])];
  const address = writeTranscript(
    join(dir, "transcript.jsonl"),
    turns,
    HOSTS[pair.name.length % HOSTS.length],
  );
  return {
    agentId: "dev",
    tool: "Bash",
    args: { command: pair.command },
    cwd,
    talk: openTranscript(address),
  };
}
