import { createReadStream, statSync } from "node:fs";
import { resolve } from "node:path";
import { MAX_ATTACHED_BYTES } from "../board/arguments/attachments.ts";
import { readUpTo } from "../common/read-up-to.ts";
import { digestOf } from "../core/text-key.ts";
import type { Reviewed, Sources } from "../store/origins.ts";
import type { Client } from "./client.ts";
import { showPath, withGit } from "../repository/git.ts";
import { type Change, listChanges, listUntracked } from "./list-changes.ts";

// Fingerprints are kept only in a bulletin's origin, which no reader is given, so they need no key.
type Fingerprints = Reviewed["files"];

export const identifyChange = ({ path, before, after }: Change): string =>
  JSON.stringify([path, before?.path, before?.id, after?.mode, after?.id]);

export const fingerprintChanges = (changes: Change[]): Fingerprints =>
  changes.map((change) => [change.path, digestOf(identifyChange(change))]);

/** It leaves out a file that cannot be read, and a pipe or a device, which can be read only once. */
export async function fingerprintFiles(paths: string[], cwd: string): Promise<Fingerprints> {
  async function fingerprint(path: string): Promise<Fingerprints> {
    const file = resolve(cwd, path);
    if (/^\/dev\/(?:stdin$|fd\/)/.test(file) || !statSync(file).isFile()) return [];
    return [[path, digestOf((await readUpTo(createReadStream(file), MAX_ATTACHED_BYTES))?.toString())]];
  }
  return (await Promise.all(paths.map((path) => fingerprint(path).catch(() => [])))).flat();
}

function listDifferent(before: Fingerprints, after: Fingerprints): string[] {
  const [was, is] = [new Map(before), new Map(after)];
  return [...new Set([...was.keys(), ...is.keys()])].filter((path) => was.get(path) !== is.get(path));
}

/** The files that are no longer as the seats saw them. Committing a reviewed change does not alter it. */
export async function listChangedSince(
  client: Client,
  { cwd, excluded }: Sources,
  reviewed: Reviewed,
): Promise<string[]> {
  const { files, changes, start } = reviewed;
  const changed = listDifferent(
    files,
    await fingerprintFiles(
      files.map(([path]) => path),
      cwd,
    ),
  );
  if (!changes || !start) return changed;
  return withGit(cwd, client.io.env, async (git) => {
    const known = new Map(changes);
    const untracked = (await listUntracked(git, excluded)).filter((path) =>
      known.has(path.replace(/\/$/, "")),
    );
    const now = await listChanges(
      git,
      { base: start.base, tip: null, isWorkingTree: true },
      excluded,
      untracked,
    );
    return [
      ...new Set([...changed, ...listDifferent(changes, fingerprintChanges(now.changes)).map(showPath)]),
    ];
  });
}
