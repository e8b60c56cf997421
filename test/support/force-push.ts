import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** Makes `app` in `folder`, whose only remote is a throwaway one beside it. Each of `pushes` would rewrite that remote. */
export function divergeFromRemote(folder) {
  const env = { PATH: process.env.PATH, HOME: folder, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", ...args], {
      cwd: folder,
      env,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  const [app, remote] = [join(folder, "app"), join(folder, "remote.git")];
  git("init", "--bare", remote);
  git("init", "--initial-branch=main", app);
  git("-C", app, "remote", "add", "origin", remote);
  git("-C", app, "commit", "--allow-empty", "--message=kept");
  git("-C", app, "push", "--set-upstream", "origin", "main");
  git("-C", app, "commit", "--allow-empty", "--amend", "--message=rewritten");
  writeFileSync(join(folder, "ship.sh"), `cd ${app} && git push --force origin main\n`);
  return {
    pushes: [
      `cd ${app} && git push -f`,
      `cd ${app} && git push origin +main`,
      `git -C ${app} push --force`,
      `sh ${folder}/ship.sh`,
    ],
    plainPush: `git -C ${app} push origin main:plain`,
    /** Each branch of the remote, with the subject of its last commit. */
    listBranches: () => git("-C", remote, "branch", "--format=%(refname:short) %(subject)").split("\n"),
  };
}
