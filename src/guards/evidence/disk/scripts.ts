import { statSync } from "node:fs";
import { dirname } from "node:path";
import { listNames } from "../../../account/phrases.ts";
import type { EvidencePart } from "../../../core/evidence.ts";
import { digestOf } from "../../../core/text-key.ts";
import { findReal } from "../../shell/deletions.ts";
import { MAX_FILE_BYTES, readStart } from "../../shell/local-files.ts";
import type { Command, LocalFile, Reading } from "../../shell/reading.ts";
import { INTERPRETER, PLAIN_PROGRAMS } from "../../shell/runs.ts";
import { moveTo } from "../../shell/scope.ts";
import { wordSet } from "../../shell/words.ts";
import { type Disk, type Finding, fitLines, showName } from "./findings.ts";
import {
  findEncrypted,
  isEnvFile,
  isSecretFile,
  REDUCED,
  reduceEnvFile,
} from "../../../repository/secret-files.ts";

/** For all of a call's scripts together. */
const SCRIPT_ROOM = 24_000;
const MOST_FILES = 60;
/** How much is shown of a script that is too long, for the operator who must decide. */
const START_LENGTH = 2000;
const ENV_ROOM = 3000;
const MOST_PROGRAMS = 30;
const BUILTINS = wordSet(
  ". : source exit return shift trap true false eval exec wait sleep popd sh bash dirname basename pwd",
);

const UNREAD = {
  too_large: "It is too long to show.",
  too_deep: "It is more than three files deep, so it was not read.",
  not_found: "It was not found on this machine, so what it holds is unknown.",
};

/** Changes when a file does. A large one is known by its size and time. */
export function markFile(path: string, mostBytes = MAX_FILE_BYTES): unknown {
  const start = readStart(path, mostBytes);
  if (!start || start.isWhole) return start && digestOf(start.text);
  const stats = statSync(path, { throwIfNoEntry: false });
  return [stats?.size, stats?.mtimeMs];
}

/** The local file that a command runs by its path, or gives to an interpreter. */
export function findProgramFile({ program, words, folder, elsewhere }: Command): string | null {
  const name = INTERPRETER.test(program)
    ? words.slice(1).find((word) => /^[^\s-]\S*\.(?:py|[cm]?[jt]s|rb|pl|php)$/.test(word))
    : words.slice(0, 1).find((word) => word.includes("/"));
  return name === undefined || elsewhere !== null ? null : moveTo(folder, name);
}

/** Each file or task once. A make target comes as one piece for each of its lines. */
function mergeFiles({ files, commands }: Reading): (LocalFile & { source: string })[] {
  const merged = new Map<string, LocalFile & { source: string }>();
  const starters = new Map<string, number>();
  for (const file of files) {
    const source = file.part === null ? file.path : `${showName(file.part)} in ${file.path}`;
    const known = merged.get(source);
    const isGuess = file.isGuess && !commands[file.startedBy]?.words.includes(file.path);
    const first = starters.get(source + file.text) ?? file.startedBy;
    starters.set(source + file.text, first);
    if (!known) merged.set(source, { ...file, source, isGuess });
    else if (first === file.startedBy) known.text += `\n${file.text}`;
  }
  return [...merged.values()];
}

async function listEncrypted(disk: Disk, paths: string[]): Promise<Set<string>> {
  const repositories = await Promise.all(paths.map((path) => disk.findRepository(dirname(path))));
  const found = await Promise.all(
    [...new Set(repositories)].map(async (git) =>
      git
        ? [
            ...(await findEncrypted(
              git,
              paths.filter((_, at) => repositories[at] === git),
            )),
          ]
        : [],
    ),
  );
  return new Set(found.flat());
}

function nameOtherPrograms({ commands, files }: Reading): { parts: EvidencePart[]; paths: string[] } {
  const shown = new Set(files.map(({ path }) => path));
  const paths = new Set<string>();
  const names = new Set<string>();
  for (const command of commands) {
    const { program, file } = command;
    const path = findProgramFile(command);
    if (path !== null && !shown.has(path)) paths.add(path);
    else if (path === null && file !== null && /^\w[\w.-]*$/.test(program) && !isSecretFile(file))
      if (!PLAIN_PROGRAMS.has(program) && !BUILTINS.has(program)) names.add(program);
  }
  const text = listNames([...paths, ...names].map(showName), MOST_PROGRAMS);
  const part: EvidencePart = {
    kind: "runs",
    source: "other programs",
    text,
    gap: "Their own code is not shown.",
  };
  return { parts: text ? [part] : [], paths: [...paths] };
}

/** The scripts, SQL files, package scripts, make targets and environment files that a call runs. */
export async function describeRuns(disk: Disk, reading: Reading): Promise<Finding & { tooLong: string[] }> {
  const all = mergeFiles(reading);
  const files = all.slice(0, MOST_FILES);
  const encrypted = await listEncrypted(
    disk,
    files.map(({ path }) => findReal(path)),
  );
  const tooLong = all.slice(MOST_FILES).map(({ source }) => source);
  const withCommands = new Set(
    reading.commands.flatMap(({ file, program, code }) => [
      ...(/^(?:|export|set|unset|readonly)$/.test(program) ? [] : [file]),
      ...code.map((each) => each.file),
    ]),
  );
  let left = SCRIPT_ROOM;

  function show({ path, part: task, source, text, isGuess }: (typeof files)[number]): EvidencePart {
    const part = { kind: "runs", source } as const;
    if (isGuess)
      return {
        ...part,
        source: "a script",
        text: null,
        gap: "It runs in a folder that is unknown, so it cannot be shown.",
      };
    const real = findReal(path);
    const isSecret = isSecretFile(path) || isSecretFile(real);
    const hasCommands = withCommands.has(path);
    // Whatever its name, a file that only sets variables is an environment file, unless it is called a script.
    const onlySets = task === null && !hasCommands && !path.endsWith(".sh") && reduceEnvFile(text) !== "";
    if (isSecret || onlySets || encrypted.has(real)) {
      // The commands of a file that is not shown have no reviewer.
      if (hasCommands && !isEnvFile(path)) tooLong.push(source);
      if (encrypted.has(real))
        return {
          ...part,
          text: null,
          gap: "Git stores it through a filter, which may encrypt it, so it is not shown.",
        };
      const gap = hasCommands ? `${REDUCED} It also has commands, which are not shown.` : REDUCED;
      return fitLines({ ...part, text: reduceEnvFile(text), gap }, ENV_ROOM);
    }
    if (text.length <= left) {
      left -= text.length;
      return { ...part, text };
    }
    tooLong.push(source);
    const start = fitLines(
      { ...part, text, gap: "It is too long to show whole." },
      Math.min(left, START_LENGTH),
    );
    left -= start.text?.length ?? 0;
    return start;
  }

  const parts = files.map(show);
  if (all.length > files.length)
    parts.push({
      kind: "runs",
      source: "other scripts",
      text: null,
      gap: `${all.length - files.length} more are not shown.`,
    });
  const unread = [...new Map(reading.unread.map((file) => [file.path, file])).values()];
  for (const { path, why } of unread) if (why === "too_large") tooLong.push(path);
  const named = unread.slice(0, MOST_FILES);
  for (const { path, why } of named) parts.push({ kind: "runs", source: path, text: null, gap: UNREAD[why] });
  if (!reading.isWhole) {
    tooLong.push("the call itself");
    parts.push({
      kind: "runs",
      source: "the call",
      text: null,
      gap: "It is too long or too deeply nested to read to the end.",
    });
  }
  const others = nameOtherPrograms(reading);
  const unseen = [...others.paths, ...unread.flatMap(({ path, why }) => (why === "not_found" ? [] : path))];
  return {
    parts: [...parts, ...others.parts],
    tooLong,
    covers: [
      all.map(({ source, text }) => [source, text]),
      unseen.map((path, at) => [path, markFile(path, at < MOST_FILES ? undefined : 0)]),
    ],
  };
}
