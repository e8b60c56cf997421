import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { tempDir } from "../../../test/support/board.ts";
import { makeRepository } from "../../../test/support/repository.ts";
import { findHolds } from "../match.ts";
import { gatherFacts } from "./facts.ts";

const GUARDS = [
  { tools: ["exec"], risks: ["git", "files", "data", "infra", "publish"], match: [], except: [] },
];

function setUp(files) {
  const repository = makeRepository(files);
  async function gather(command, more = {}) {
    const call = { agentId: "dev", tool: "exec", args: { command }, cwd: repository.dir, ...more };
    // The repository is in a temporary folder, where a deletion is held only by a pattern.
    const holds = findHolds([{ ...GUARDS[0], match: ["rm ", "-delete"] }], call);
    expect(holds).not.toEqual([]);
    const facts = await gatherFacts(call, holds, new AbortController().signal);
    return {
      ...facts,
      shown: facts.parts.map(({ source, text, gap }) => [source, text, gap].join("\n")).join("\n"),
    };
  }
  function publish(branch = "work") {
    repository.git("config", "remote.origin.url", "https://me:hunter2@git.example.com/shop.git");
    repository.git("update-ref", `refs/remotes/origin/${branch}`, branch);
  }
  const covers = async (command) => (await gather(command)).covers;
  return { ...repository, gather, publish, covers, shown: async (command) => (await gather(command)).shown };
}

describe("what runs", () => {
  it("is shown three files deep, with other programs named and an environment file reduced", async () => {
    const t = setUp({
      "package.json": JSON.stringify({ scripts: { reset: "make wipe" } }),
      Makefile: "wipe:\n\techo first\n\tpython3 seed.py\n\tpsql -f wipe.sql\n",
      "wipe.sql": "DROP TABLE orders;\n\\i deeper.sql\n",
      "deeper.sql": "SELECT 'unseen';",
      "seed.py": "print('unseen')",
      ".env": [
        "DATABASE_URL=postgres://app:unseen@db.prod.example.com:5432/shop?password=unseen",
        "HOOK=https://hooks.example.com/unseen",
        "export BACKUP_DIR='/srv/backups' # nightly",
        'API_KEY="/unseen\nunseen="',
        "COLOUR=unseen",
        "PASSWORD_ROOT=unseen",
      ].join("\r\n"),
    });
    const { shown, covers } = await t.gather("source .env && npm run reset");
    expect(shown).toMatch(/make wipe[^]*echo first\npython3 seed.py\npsql -f wipe.sql[^]*DROP TABLE orders/);
    expect(shown).toContain(
      "DATABASE_URL points to postgres://db.prod.example.com:5432/shop\nHOOK points to https://hooks.example.com\nBACKUP_DIR points to /srv/backups\nAPI_KEY\nCOLOUR\nPASSWORD_ROOT\n",
    );
    expect(shown).toMatch(/deeper.sql\n\nIt is more than three files deep[^]*other programs\n.*seed.py/);
    expect(shown).not.toContain("unseen");
    t.write({ "seed.py": "print('other')", "prod.conf": "export COLOUR=unseen" });
    expect(await t.shown(". ./prod.conf && dropdb shop")).not.toContain("unseen");
    expect(await t.covers("source .env && npm run reset")).not.toBe(covers);
  });

  it("says where an inherited variable points, unless the call sets it", async () => {
    const t = setUp();
    vi.stubEnv("SHOP_URL", "postgres://app:unseen@db.prod.example.com/shop");
    onTestFinished(() => vi.unstubAllEnvs());
    const command = `psql "$SHOP_URL" -c "TRUNCATE orders"`;
    expect(await t.shown(command)).toContain("SHOP_URL points to postgres://db.prod.example.com/shop");
    expect(await t.shown(`SHOP_URL=$(cat url); ${command}`)).not.toContain("db.prod");
  });

  it("includes the scripts that publishing runs", async () => {
    const scripts = { prepublishOnly: "echo first", postpublish: "echo last", test: "echo unseen" };
    const t = setUp({ "package.json": JSON.stringify({ scripts }) });
    expect((await t.shown("npm publish")).match(/echo \w+/g)).toEqual(["echo first", "echo last"]);
    expect(await t.shown("npm publish --ignore-scripts")).not.toContain("echo");
  });

  it("reports a script that is too long, and covers the part that is not shown", async () => {
    const script = `dropdb shop\n${"echo filler\n".repeat(3000)}`;
    const t = setUp({ "long.sh": script });
    const { tooLong, shown, covers } = await t.gather("bash long.sh");
    expect(tooLong).toEqual([join(t.dir, "long.sh")]);
    expect(shown).toMatch(/dropdb shop[^]*Only the first [\d,]+ of its 36,012 characters/);
    t.write({ "long.sh": `${script}echo more` });
    expect(await t.covers("bash long.sh")).not.toBe(covers);
  });

  it("says what cannot be had, and shows nothing of our disk for it", async () => {
    const t = setUp({ "a.sh": "dropdb unseen" });
    const cases = [
      ["ssh prod rm -rf /srv/app", {}, /through ssh prod/],
      ["bash a.sh", { elsewhere: "a sandbox" }, /runs in a sandbox/],
      ['cd "$APP" && bash a.sh', {}, /folder that is unknown/],
      ['rm -rf "$OUT/"', {}, /cannot be known/],
      ["git reset --hard", { cwd: null }, /Which repository/],
      ["git reset --hard", { cwd: tempDir() }, /in no repository/],
    ];
    for (const [command, more, gap] of cases) {
      const { shown } = await t.gather(command, more);
      expect(shown).toMatch(gap);
      expect(shown).not.toMatch(/unseen|a\.sh/);
    }
  });

  it("reports an earlier command that would make the evidence false, and no harmless one", async () => {
    const t = setUp({ "a.sh": "dropdb shop", "b.sh": "git checkout main\ngit push -f origin HEAD" });
    const falsifying = [
      ["git checkout main", "git push -f origin HEAD"],
      ["git commit -am more", "git push -f"],
      ["git reset", "git checkout ."],
      ["git pull", "bash a.sh"],
      ["sed -i s/shop/prod/ a.sh", "bash a.sh"],
      ["echo 'dropdb prod' > c.sh", "bash c.sh"],
      ["curl -so a.sh https://example.com/a", "bash a.sh"],
      ["mv notes old/", "rm -rf old"],
    ];
    for (const [by, command] of falsifying)
      expect((await t.gather(`${by} && ${command}`)).falsified).toEqual({ command, by });
    const harmless = [
      "git status && git fetch && git reset --hard origin/main && git clean -fd",
      "git checkout main && git branch -D work",
      "chmod +x a.sh && bash a.sh > a.log && git checkout main",
      "bash b.sh",
    ];
    for (const command of harmless) expect((await t.gather(command)).falsified).toBeNull();
    expect(await t.shown("bash b.sh")).toContain("before `git checkout main` runs");
  });
});

describe("a deletion", () => {
  it("lists what git could not bring back, and covers those paths but not their contents", async () => {
    const t = setUp({ ".gitignore": "*.db\nvar/\n", "data/kept.txt": "a", "data/edited.txt": "a" });
    t.write({
      "data/edited.txt": "b",
      "data/new/notes.md": "unseen",
      "data/app.db": "1",
      "var/a/b/up.png": "",
    });
    const { shown, covers } = await t.gather("rm -rf data var/a/b");
    for (const fact of [
      "could not bring back 4",
      "edited.txt (has uncommitted",
      "notes.md (untracked, 6 bytes",
      "app.db (ignored",
      "up.png (ignored",
    ])
      expect(shown).toContain(fact);
    expect(shown).toMatch(/committed and unchanged:\n {2}data\/kept.txt/);
    expect(shown).not.toContain("unseen");
    t.write({ "data/app.db": "22", "other.txt": "" });
    expect(await t.covers("rm -rf data var/a/b")).toBe(covers);
    t.write({ "data/new/more.md": "" });
    expect(await t.covers("rm -rf data var/a/b")).not.toBe(covers);
  });

  it("goes through a link only where the command would", async () => {
    const t = setUp();
    const outside = tempDir();
    writeFileSync(join(outside, "photo.jpg"), "");
    symlinkSync(outside, join(t.dir, "media"));
    expect(await t.shown("rm -rf media")).toMatch(/what it leads to stays:\n {2}media -> /);
    expect(await t.shown("rm -rf media")).not.toContain("photo.jpg");
    for (const command of ["rm -rf media/", "rm media/*.jpg"])
      expect(await t.shown(command)).toMatch(/leads through a link[^]*photo.jpg \(in no git repository/);
  });

  it.each([
    ["-type f -mtime +30 -delete", "deep.log old.LOG"],
    ["-mtime -1 -delete", "new.log"],
    ["-maxdepth 1 -iname '*.log' ! -name 'new*' -delete", "old.LOG"],
    ["-mindepth 1 -type d -exec rm -r {} +", "deep.log"],
    ["-name logs -exec rm -r {} +", "deep.log new.log old.LOG"],
    ["-name 'old*' -o -mtime +30 -delete", "deep.log new.log old.LOG"],
  ])("lists what `find logs %s` deletes", async (rest, names) => {
    const t = setUp();
    t.write({ "logs/old.LOG": "", "logs/new.log": "", "logs/in/deep.log": "" });
    for (const name of ["old.LOG", "in/deep.log"]) utimesSync(join(t.dir, "logs", name), 1, 1);
    const shown = await t.shown(`find logs ${rest}`);
    expect(
      shown
        .match(/\w+\.log(?= \()/gi)
        .toSorted()
        .join(" "),
    ).toBe(names);
  });

  it("lists only what a pattern, a find or a sync picks", async () => {
    const t = setUp();
    t.write({ "a/x.log": "", "a/b/y.log": "", "a/z.txt": "", "from/z.txt": "", "from/b/y.log": "" });
    const listed = async (command) => (await t.shown(command)).match(/\w\.(?:log|txt)(?= \()/g).toSorted();
    expect(await listed("rm a/*.log")).toEqual(["x.log"]);
    expect(await listed("rsync -a --delete from/ a/")).toEqual(["x.log"]);
    for (const end of ["-delete", "-exec rm {} +", "| xargs rm"])
      expect(await listed(`find a -name '*.log' ${end}`)).toEqual(["x.log", "y.log"]);
  });

  it("of a repository lists the commits and stashes that exist nowhere else", async () => {
    const t = setUp();
    t.publish();
    t.commit({ "a.js": "1" }, "Unpushed");
    t.write({ "a.js": "2" });
    t.git("stash", "push", "-m", "Stashed");
    for (const path of [t.dir, ".git"])
      expect(await t.shown(`rm -rf ${path}`)).toMatch(/1 commit[^]*Unpushed[^]*Stashed/);
  });
});

describe("git", () => {
  it("shows what a push loses and sends, and covers neither uncommitted work nor other branches", async () => {
    const t = setUp();
    t.commit({ "mine.js": "1" }, "Mine");
    t.write({ "hers.js": "1" });
    t.git("add", "-A");
    t.git("commit", "-m", "Hers", "--author", "Ada <ada@example.com>");
    t.publish();
    t.git("reset", "--hard", "HEAD~2");
    t.commit({ "mine.js": "1" }, "Reworded");
    t.commit({ "new.js": "sent();", ".env": "A=unseen" }, "New");
    const { shown, covers } = await t.gather("git push -f origin HEAD");
    expect(shown).toMatch(
      /would lose: 2 commits.*\n.*Ada <ada@example.com>: Hers \(on no other.*\n.*Mine \(the same change is kept/,
    );
    expect(shown).toMatch(
      /sends: 2 commits[^]*git.example.com\/shop.git[^]*as of the last fetch[^]*\+sent\(\);[^]*not shown: .env/,
    );
    expect(shown).not.toMatch(/unseen|hunter2/);
    t.write({ "pay.js": "edited" });
    t.git("branch", "other");
    expect(await t.covers("git push -f origin HEAD")).toBe(covers);
    t.git("checkout", "other");
    expect(await t.covers("git push -f origin HEAD")).not.toBe(covers);
    expect(await t.shown("git push origin :work")).toMatch(/deletes the branch work[^]*Hers/);
    t.git("branch", "-D", "work");
    expect(await t.shown("git push --mirror")).toMatch(/deletes the branch work[^]*pushes other/);
  });

  it("shows and covers the changes that a command discards, and no others", async () => {
    const t = setUp({ "a.js": "1\n", "b.js": "1\n" });
    t.write({ "a.js": "precious\n", "b.js": "unseen\n" });
    for (const command of ["git checkout -- a.js", "git checkout HEAD a.js", "git restore a.js"]) {
      const shown = await t.shown(command);
      expect(shown).toContain("+precious");
      expect(shown).not.toContain("b.js");
    }
    const before = [await t.covers("git restore a.js"), await t.covers("git reset --hard")];
    t.write({ "b.js": "more\n" });
    expect(await t.covers("git restore a.js")).toBe(before[0]);
    expect(await t.covers("git reset --hard")).not.toBe(before[1]);
  });

  it("runs nothing that the repository names, writes nothing, and shows no file that it encrypts", async () => {
    const t = setUp({
      ".gitattributes": "vault* filter=crypt diff=crypt\n",
      "vault.txt": "1",
      "vault.sh": "dropdb unseen",
      "a.js": "1",
    });
    const inner = makeRepository();
    t.git("-c", "protocol.file.allow=always", "submodule", "add", inner.dir, "inner");
    t.publish();
    t.commit({ "vault.txt": "unseen 1", "a.js": "2" });
    t.write({ "a.js": "stashed" });
    t.git("stash");
    // A commit that claims a signature, which `log` could be told to check.
    const signed = t
      .git("cat-file", "commit", "HEAD")
      .replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n x\n -----END PGP SIGNATURE-----\n\n");
    t.write({
      ".git/signed": signed,
      "vault.txt": "unseen 2",
      "a.js": "3",
      "junk.txt": "",
      "inner/pay.js": "export const fee = 2;\n",
    });
    t.git("update-ref", "HEAD", t.git("hash-object", "-t", "commit", "-w", ".git/signed").trim());
    utimesSync(join(t.dir, ".gitattributes"), 1, 1);
    const marker = join(tempDir(), "ran");
    const program = join(t.dir, ".git/hooks/post-index-change");
    writeFileSync(program, `#!/bin/sh\necho "$@" >> ${marker}\n`, { mode: 0o755 });
    const keys = `core.fsmonitor core.pager pager.log core.sshCommand filter.crypt.clean filter.crypt.smudge diff.crypt.textconv
      diff.crypt.command diff.external gpg.program`;
    for (const key of keys.split(/\s+/))
      for (const folder of [".", "inner"]) t.git("-C", folder, "config", key, program);
    for (const [key, value] of Object.entries({
      "log.showSignature": "true",
      "diff.submodule": "diff",
      "alias.wipe": `!${program}`,
    }))
      t.git("config", key, value);
    const index = readFileSync(join(t.dir, ".git/index"));
    const commands = [
      "git push -f",
      "git reset --hard HEAD~1",
      "git clean -fdx",
      "git stash drop",
      "git branch -D work",
      "rm -rf ./*",
      "bash vault.sh",
      "git wipe; npm publish",
    ];
    for (const command of commands)
      expect(await t.shown(command)).not.toMatch(/unseen|Git could not (?:say|list|make)/);
    expect((await t.gather("bash vault.sh")).tooLong).toHaveLength(1);

    // In a partial clone, git fetches an object that it lacks.
    const blob = t.git("rev-parse", "HEAD:a.js").trim();
    rmSync(join(t.dir, ".git/objects", blob.slice(0, 2), blob.slice(2)));
    for (const [key, value] of Object.entries({ url: inner.dir, promisor: "true", uploadpack: program }))
      t.git("config", `remote.origin.${key}`, value);
    expect(await t.shown("git push -f")).toMatch(/Git could not/);
    expect(existsSync(marker)).toBe(false);
    expect(readFileSync(join(t.dir, ".git/index"))).toEqual(index);
    expect(existsSync(join(t.dir, "junk.txt"))).toBe(true);
    t.git("ls-files", "--modified");
    expect(existsSync(marker)).toBe(true);
  });
});

describe("what an approval covers", () => {
  it("includes edits that git is told not to look for", async () => {
    const t = setUp({ "conf/a.ini": "1", "conf/b.ini": "1" });
    t.git("update-index", "--assume-unchanged", "conf/a.ini");
    t.git("update-index", "--skip-worktree", "conf/b.ini");
    const before = await t.covers("git reset --hard");
    t.write({ "conf/a.ini": "mine" });
    expect(await t.shown("rm -r conf")).toMatch(/not bring back 2[^]*a.ini \(may have edits[^]*b.ini \(may/);
    expect(await t.covers("git reset --hard")).not.toBe(before);
  });

  it("includes every branch of a long list", async () => {
    const t = setUp();
    const names = Array.from({ length: 11 }, (_, at) => `b${at}`);
    for (const name of names) t.git("branch", name);
    const commands = ["git branch -D", "git push -f origin"].map((start) => `${start} ${names.join(" ")}`);
    const before = await Promise.all(commands.map(t.covers));
    t.git("checkout", "b10");
    t.commit({ "late.js": "1" }, "Late");
    t.git("checkout", "work");
    expect(await t.shown(commands[0])).toMatch(/its other branches[^]*Late/);
    for (const [at, command] of commands.entries()) expect(await t.covers(command)).not.toBe(before[at]);
  });

  it("is left to an operator where a limit hides part of it", async () => {
    const t = setUp({ "d/a": "1" });
    const list = (length, name) => Array.from({ length }, (_, at) => name + at);
    const { tooLong, shown } = await t.gather(list(40, "rm -r d/x").join("; "));
    expect([tooLong, shown]).toEqual([[], expect.stringContaining("Nothing is at x39")]);
    for (const command of [list(41, "rm -r d/x").join("; "), `rm -r ${list(1001, "d/x").join(" ")}`])
      expect((await t.gather(command)).tooLong).toEqual(["what it touches"]);
  });

  it.each([
    ["npm publish", "index.js"],
    ["terraform apply", "main.tf"],
    ["terraform apply saved.plan", "saved.plan"],
    ["kubectl delete -f k8s", "k8s/job.yaml"],
    ["dropdb shop", ".env.local"],
  ])("includes what `%s` takes from %s, and no unrelated note", async (command, name) => {
    const t = setUp({ [name]: "HOST=one" });
    const before = await t.covers(command);
    t.write({ "notes.md": "1" });
    expect(await t.covers(command)).toBe(before);
    t.write({ [name]: "HOST=two" });
    expect(await t.covers(command)).not.toBe(before);
  });

  it("includes the Kubernetes context, which is shown with a manifest's objects and none of their data", async () => {
    const t = setUp({
      config: "current-context: prod-eu\nusers:\n- user: {token: unseen}\n",
      "job.yaml":
        "kind: Job\nmetadata: {name: test}\n---\nkind: Secret\nmetadata:\n  labels:\n    name: unseen\n  name: db\n  namespace: shop\ndata:\n  name: unseen\n",
    });
    vi.stubEnv("KUBECONFIG", join(t.dir, "config"));
    onTestFinished(() => vi.unstubAllEnvs());
    const command = "kubectl delete -f job.yaml";
    const { shown, covers } = await t.gather(command);
    expect(shown).toMatch(/context in .* is prod-eu[^]*Job test\n {2}Secret db in shop/);
    expect(shown).not.toContain("unseen");
    for (const other of [`${command} --context dev`, `kubectl config use-context dev && ${command}`])
      expect(await t.shown(other)).not.toContain("prod-eu");
    t.write({ config: "current-context: dev\n" });
    expect(await t.covers(command)).not.toBe(covers);
  });
});
