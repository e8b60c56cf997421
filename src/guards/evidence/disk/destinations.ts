import { join, sep } from "node:path";
import { isRecord } from "../../../config/read-file.ts";
import type { EvidencePart } from "../../../core/evidence.ts";
import { findReal } from "../../shell/deletions.ts";
import { findAbove, MAX_FILE_BYTES, readStart } from "../../shell/local-files.ts";
import type { Command, Reading } from "../../shell/reading.ts";
import { listRisks } from "../../shell/risks.ts";
import { moveTo } from "../../shell/scope.ts";
import { isPackageManager } from "../../shell/tasks.ts";
import { type Disk, type Finding, showName, touching } from "./findings.ts";
import { describeBranch, listUncommitted, readBranch, readStatus } from "./repository.ts";
import { describeInfra } from "./infra.ts";
import { markFile } from "./scripts.ts";
import {
  findEncrypted,
  isEnvFile,
  listVariables,
  REDUCED,
  reduceEnvFile,
} from "../../../repository/secret-files.ts";

const MOST_ENV_FILES = 4;
/** Many tools let the later ones override `.env`. */
const USUAL_ENV_FILES = [".env", ".env.local", ".envrc"];

interface EnvFile {
  part: EvidencePart;
  /** Its variables that name a host or a path, which are all that an approval covers of it. Null if there are none. */
  places: string[] | null;
}

/** Those that the call names without sourcing them, as `--env-file` does, or else the usual ones beside the command. */
async function listEnvFiles(disk: Disk, folder: string, { commands, files }: Reading): Promise<EnvFile[]> {
  const named = commands.flatMap((command) =>
    [...command.wrappers, ...command.words].flatMap((word) => {
      const name = word.slice(word.indexOf("=") + 1);
      return (isEnvFile(name) && command.elsewhere === null && moveTo(command.folder, name)) || [];
    }),
  );
  const paths = [...new Set(named.length > 0 ? named : USUAL_ENV_FILES.map((name) => join(folder, name)))];
  const found: EnvFile[] = [];
  for (const path of paths
    .filter((each) => !files.some((file) => file.path === each))
    .slice(0, MOST_ENV_FILES)) {
    const text = readStart(path, MAX_FILE_BYTES)?.text;
    if (text === undefined) continue;
    const real = findReal(path);
    const git = await disk.findRepository(real);
    if (git && (await findEncrypted(git, [real])).size > 0) {
      const gap = "Git stores it through a filter, so it is not shown.";
      found.push({ part: { kind: "runs", source: path, text: null, gap }, places: null });
      continue;
    }
    const doubt = named.length > 0 ? "" : " The call does not name this file, but many tools load it.";
    const places = listVariables(text).flatMap(({ line, place }) => (place === null ? [] : line));
    found.push({
      part: { kind: "runs", source: path, text: reduceEnvFile(text), gap: REDUCED + doubt },
      places: places.length > 0 ? places : null,
    });
  }
  return found;
}

/** Database tools read these unasked, and prefer them to a file's. */
const USUAL_VARIABLES = ["DATABASE_URL", "PGHOST"];

/** An approval does not cover these, since a contest is gathered in another process. */
function listInherited({ words }: Command, { commands, files }: Reading, isData: boolean): EvidencePart[] {
  // A file that the call loads may set any of them.
  if (files.some(({ path }) => isEnvFile(path))) return [];
  const typed = commands.flatMap((each) => each.text);
  const named = words.flatMap((word) => Array.from(word.matchAll(/\$\{?(\w+)/g), ([, name = ""]) => name));
  const text = [...new Set([...named, ...(isData ? USUAL_VARIABLES : [])])]
    .filter((name) => process.env[name] && !typed.some((each) => each.includes(`${name}=`)))
    .map((name) => reduceEnvFile(`${name}=${JSON.stringify(process.env[name])}`))
    .join("\n");
  const gap = `${REDUCED} The agent's shell starts with these, and may have changed them.`;
  return text ? [{ kind: "runs", source: "the host's environment", text, gap }] : [];
}

function describePackage(folder: string): string[] {
  const path = join(findAbove(folder, "package.json") ?? folder, "package.json");
  try {
    const manifest: unknown = JSON.parse(readStart(path, MAX_FILE_BYTES)?.text ?? "");
    if (!isRecord(manifest)) return [];
    const { name, version, files } = manifest;
    return [`${showName(path)} has ${JSON.stringify({ name, version, private: manifest.private, files })}.`];
  } catch {
    // A package manager would publish nothing from it either.
    return [];
  }
}

/** For a command that acts on a database, a cloud or a registry: what on this disk says which one, and what it is sent. */
export async function describeDestination(disk: Disk, command: Command, reading: Reading): Promise<Finding> {
  const { folder, program } = command;
  if (folder === null) return { parts: [], covers: null };
  const risks = listRisks(command, []);
  const { lines, inputs } = describeInfra(command, folder, reading);
  if (risks.includes("publish") && isPackageManager(program)) lines.push(...describePackage(folder));
  const envFiles = risks.includes("publish") ? [] : await listEnvFiles(disk, folder, reading);
  const covers: unknown[] = [
    [...lines],
    inputs.map((path) => [path, markFile(path)]),
    envFiles.map(({ places }) => places),
  ];
  // A release or a deployment is made from the working tree, and a database does not care about it.
  const git = risks.some((risk) => risk !== "data") ? await disk.findRepository(folder) : null;
  if (git) {
    const [branch, status] = await Promise.all([readBranch(git), readStatus(git)]);
    lines.push(...describeBranch(git, branch), ...listUncommitted(status));
    // A release holds the edits to tracked files, and a note that git does not track is unrelated work.
    const edited = status.entries
      .flatMap(([code, path]) => (code === "??" ? [] : join(git.top, path)))
      .filter((path) => path.startsWith(findReal(folder) + sep));
    covers.push(branch.name);
    if (risks.includes("publish"))
      covers.push(
        branch.id,
        edited.map((path) => [path, markFile(path)]),
      );
  }
  const inherited = listInherited(command, reading, risks.includes("data"));
  return {
    parts: [
      ...(lines.length > 0 ? [touching(command, lines)] : []),
      ...inherited,
      ...envFiles.map(({ part }) => part),
    ],
    covers,
  };
}
