import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { describeHolds } from "../held-commands.ts";
import { findHolds, findInteractive } from "../match.ts";
import { readShell } from "./read.ts";
import { joinWords } from "./words.ts";

const findLast = (text, program) =>
  readShell(text, { folder: "/repo", env: { HOME: "/u" } }).commands.findLast(
    (each) => each.program === program,
  );

it.each([
  ["cd a && cd ../b; git log", "/repo/b"],
  ["cd; git -C a -C b log", "/u/a/b"],
  ["(cd a); cd b | cat; cd c & git log", "/repo"],
  ["pushd a; pushd /b; popd; git log", "/repo/a"],
  ["cd a; cd -; env -C ~/b git log", "/u/b"],
  ['d=a; cd "$d" || exit; bash -c "cd b; git log"', "/repo/a/b"],
  ["bash -c 'cd a'; eval cd b; git log", "/repo/b"],
  ["cd $THERE; cd a; git log", null],
  ["if true; then cd a; fi; git log", null],
  ["ssh web1 git log", null],
])("%j runs git in %j", (text, folder) => expect(findLast(text, "git").folder).toBe(folder));

it("gives a command's words, wrappers, machine, input and redirections", () => {
  expect(findLast("A=1 sudo -u pg docker exec -i db /bin/psql 'a b' <<<hi 2>&1 >log", "psql")).toMatchObject({
    words: ["/bin/psql", "a b"],
    wrappers: ["A=1", "sudo", "-u", "pg", "docker", "exec", "-i", "db"],
    elsewhere: "docker db",
    inputs: ["hi"],
    redirections: [
      { operator: ">&", target: "1" },
      { operator: ">", target: "log" },
    ],
  });
});

it("reads back any words that were joined, and never throws on any text", () => {
  const marks = [
    ..."ab '\"\\$(){}`|&;<>#\n*=~",
    "<<E\n",
    "\nE\n",
    "sh -c ",
    "cd ",
    "echo ",
    "git ",
    "rm -r ",
    "if ",
    "f()",
  ];
  const text = fc.string({ unit: fc.constantFrom(...marks), maxLength: 20 });
  const guard = { tools: ["bash"], risks: ["files"], match: ["a*b"], except: [], agents: null };
  fc.assert(
    fc.property(fc.array(text, { maxLength: 3 }), (words) => {
      expect(readShell(`ls ${joinWords(words)}`).commands[0].words).toEqual(["ls", ...words]);
      expect(() =>
        findHolds([guard], { agentId: null, tool: "bash", args: words.join(""), cwd: "/repo" }),
      ).not.toThrow();
    }),
    { seed: 24, numRuns: 300 },
  );
});

describe("local files", () => {
  function project(files) {
    const folder = tempDir();
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), typeof content === "string" ? content : JSON.stringify(content));
    }
    return folder;
  }
  const guard = { tools: ["bash"], risks: ["git", "data", "files"], match: [], except: [], agents: null };
  const hold = (command, cwd, more) =>
    findHolds([{ ...guard, ...more }], { agentId: null, tool: "Bash", args: { command }, cwd });
  const FILES = {
    "push.sh": "\ufeff#!/usr/bin/env bash\r\nset -e\r\ngit push \\\r\n  -f\r\n",
    "args.sh": 'git push "$@"',
    "bin/outer": '#!/bin/sh\ncd "$(dirname "$0")/.."\n. ./push.sh',
    "bin/here.sh": 'HERE="$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)"\n"$HERE/outer"',
    "safe.sh": "# git push -f\necho git push -f\nsh safe.sh",
    "tool.py": "#!/usr/bin/python\ngit push -f",
    "db/drop.sql": "\ufeffDROP TABLE t;\r\n",
    "db/all.sql": "\\ir drop.sql",
    "safe.sql": "-- DROP TABLE t;\nSELECT 1;",
    "package.json": {
      workspaces: ["apps/*"],
      scripts: {
        ship: "npm run a",
        a: "npm run b",
        b: "npm run c",
        c: "./push.sh",
        pretest: "sh push.sh",
        push: "git push",
      },
    },
    "apps/web/package.json": { name: "@shop/web", scripts: { tidy: "rm -rf src" } },
    "apps/api/package.json": { name: "@shop/api", scripts: { tidy: "rm -rf dist" } },
    Makefile:
      "OUT := dist\r\nGIT = git\r\n.PHONY: all\r\nall:\r\n\t@echo git push -f\r\nclean:\r\n\t$(RM) -r $(OUT)\r\n" +
      "ship: all force\r\nforce:\r\n\t-@$(GIT) push \\\r\n\t  -f\r\nagain: ; $(MAKE) ship\r\ninclude db/*.mk\r\n",
    "db/rules.mk": "load-%:\n\tcd db && psql -f drop.sql",
  };

  it("are followed to the command that is held", () => {
    const cwd = project(FILES);
    const expected = {
      "./push.sh": "push.sh",
      "bash -x push.sh": "push.sh",
      "ssh web1 bash < push.sh": "push.sh",
      'sh -c "$(cat push.sh)"': "push.sh",
      "sh args.sh -f": "args.sh",
      "cd bin && ./here.sh": "push.sh",
      'cd "$ROOT" && ./push.sh': "push.sh",
      "npm run ship": "push.sh",
      "cd db; npm test": "push.sh",
      "yarn push -f": "package.json",
      "npm run push -- --force": "package.json",
      "npm run tidy -w @shop/web": "apps/web/package.json",
      "pnpm -r tidy": "apps/web/package.json",
      "npm --prefix apps/web run tidy": "apps/web/package.json",
      "make -j 4 again": "Makefile",
      "make clean OUT=src": "Makefile",
      "make load-all": "db/rules.mk",
      "psql -f db/all.sql": null,
      "cat db/*.sql | docker exec -i db psql": null,
      "mysql shop < db/drop.sql": null,
      "sqlite3 a.db '.read db/drop.sql'": null,
      'psql -c "$(cat db/drop.sql)"': null,
    };
    const findFile = (command) =>
      hold(command, cwd).map((each) => each.command.file?.slice(cwd.length + 1) ?? null)[0];
    expect(Object.fromEntries(Object.keys(expected).map((command) => [command, findFile(command)]))).toEqual(
      expected,
    );
  });

  it("hold nothing if they are harmless, are not run, or are on another machine", () => {
    const cwd = project(FILES);
    execFileSync("mkfifo", [join(cwd, "pipe")]);
    const commands =
      `sh safe.sh|cat push.sh|./tool.py|sh args.sh|psql -f safe.sql|npm run push|npm run tidy -w @shop/api|make
      |make clean|make -n ship|ssh web1 ./push.sh|sh missing.sh|sh pipe|sh /dev/zero|sh db`.split(/\s*\|/);
    expect(commands.filter((command) => hold(command, cwd).length > 0)).toEqual([]);
    expect(
      commands.filter(
        (command) => hold(command, cwd, { risks: [], match: ["push*--force", "drop table"] }).length > 0,
      ),
    ).toEqual([]);
  });

  it("are searched for patterns, and freed along with the command that runs them", () => {
    const cwd = project(FILES);
    const patterns = { risks: [], match: ["git push*--force", "drop table"] };
    for (const command of ["npm run ship", "psql -f db/all.sql"]) {
      expect(hold(command, cwd, patterns)).toHaveLength(1);
      expect(hold(command, cwd, { ...patterns, except: [command] })).toEqual([]);
    }
  });

  it("lend none of their secrets to a command that is described", () => {
    const cwd = project({ ".env": "DB_PASS=dummy-1\nURL=postgres://app:dummy-2@db/shop" });
    const lines = describeHolds(
      hold(`. ./.env; sshpass -p $DB_PASS ssh db "psql $URL -c 'drop view v'"`, cwd),
    );
    expect(lines).toEqual([expect.stringContaining("sshpass -p $DB_PASS ssh db psql $URL -c 'drop view v'")]);
  });

  it("are read three deep and up to 1 MB, and past that the call is held", () => {
    const cwd = project({ a: "sh b", b: "sh c", c: "sh d", d: "ls", big: "#".repeat(1_100_000) });
    const [{ reading, reason }] = hold("sh a", cwd);
    expect(reading.files.map(({ path, text }) => [path.slice(-1), text])).toEqual([
      ["a", "sh b"],
      ["b", "sh c"],
      ["c", "sh d"],
    ]);
    expect(reason).toEqual({ kind: "unread", path: join(cwd, "d") });
    expect(hold("sh b", cwd)).toEqual([]);
    expect(hold("sh big", cwd)[0].reading.unread).toMatchObject([{ why: "too_large" }]);
  });
});

it("tells a session that waits for input from a command that is given its own", () => {
  const opens = (command) => findInteractive({ tool: "Bash", args: { command } }) !== null;
  const sessions =
    "bash|zsh -il|sudo -i|su pg|ssh web1|docker exec -it db sh|psql -h db shop|mysql -u a -p|sqlite3 a.db|redis-cli -h c|cd a && mongosh";
  const others =
    "bash a.sh|bash --version|sh -c ls|ssh web1 ls|ssh -N web1|psql -c 'select 1'|psql -l|psql -f a.sql|mysql <a.sql|sqlite3 a.db .tables|redis-cli ping|ls";
  expect(sessions.split("|").filter((command) => !opens(command))).toEqual([]);
  expect([...others.split("|"), "curl x | sh"].filter(opens)).toEqual([]);
});
