import { basename, join } from "node:path";
import { isRecord } from "../../config/read-file.ts";
import { expandStars, findAbove } from "./local-files.ts";
import { MAX_VALUE_LENGTH, moveTo } from "./scope.ts";
import { hasFlag, isAssignment, joinWords, listValues, readOptions, wordSet } from "./words.ts";

/** A package script or a make target. */
export interface Task {
  path: string;
  name: string;
  folder: string;
  /** As a shell is given it. */
  text: string;
}

/** Gives a file's text, or null if it has none that can be read. */
type Load = (path: string) => string | null;

const PUBLISH_SCRIPTS = ["prepublishOnly", "prepack", "prepare", "postpack", "publish", "postpublish"];
const MANAGER_VALUES = wordSet("-C -F --prefix --dir --cwd --filter --workspace --loglevel");
const NPM_VALUES = new Set([...MANAGER_VALUES, "-w"]);
const NPM_SCRIPTS: Record<string, string> = {
  t: "test",
  test: "test",
  start: "start",
  stop: "stop",
  restart: "restart",
};

export const isPackageManager = (program: string): boolean => /^(?:npm|pnpm|yarn|bun)$/.test(program);

function loadManifest(folder: string, load: Load): Record<string, unknown> {
  try {
    const manifest: unknown = JSON.parse(load(join(folder, "package.json")) ?? "{}");
    return isRecord(manifest) ? manifest : {};
  } catch {
    // A package manager would run nothing from it either.
    return {};
  }
}

/** The workspaces that these names choose. A filter that is not a plain name or path chooses all. */
function listWorkspaces(root: string, names: string[], load: Load): string[] {
  const { workspaces } = loadManifest(root, load);
  const listed = isRecord(workspaces) ? workspaces.packages : workspaces;
  const patterns = Array.isArray(listed)
    ? listed.map(String)
    : (load(join(root, "pnpm-workspace.yaml"))?.match(/(?<=- ["']?)[\w./*-]+/g) ?? []);
  const all = patterns.flatMap((pattern) => expandStars(join(root, pattern)));
  const chosen = all.filter((folder) => {
    const known = [loadManifest(folder, load).name, basename(folder)];
    return names.some((name) => known.includes(name) || moveTo(root, name) === folder);
  });
  return chosen.length > 0 ? chosen : all;
}

/** A package manager's arguments: the scripts that they name, and the words that are passed on. */
export function readManager(program: string, args: string[]) {
  const options = readOptions(args, program === "npm" ? NPM_VALUES : MANAGER_VALUES);
  const { operands, places } = options;
  const workspaces = listValues(options, "-w -F --workspace --filter");
  let at = 0;
  if (operands[0] === "workspace") workspaces.push(operands[(at += 2) - 1] ?? "");
  const isRun = /^run(?:-script)?$/.test(operands[at] ?? "");
  if (isRun) at++;
  const verb = operands[at] ?? (program === "yarn" ? "install" : "");
  const rest = program === "npm" ? operands.slice(at + 1) : args.slice((places[at] ?? args.length) + 1);
  let names =
    isRun || program !== "npm" ? [verb] : Object.hasOwn(NPM_SCRIPTS, verb) ? [NPM_SCRIPTS[verb] ?? ""] : [];
  if (!isRun && /^(?:i|install|ci)$/.test(verb))
    names = operands.length > at + 1 || hasFlag(options, "--ignore-scripts") ? [] : ["install", "prepare"];
  else if (!isRun && /^(?:version|pack)$/.test(verb)) names = [verb];
  const isPublishing = !isRun && verb === "publish" && !hasFlag(options, "--ignore-scripts");
  const withHooks = isPublishing
    ? PUBLISH_SCRIPTS
    : names.flatMap((name) => [`pre${name}`, name, `post${name}`]);
  const isEverywhere =
    workspaces.length > 0 || hasFlag(options, "-r --recursive --workspaces") || args.includes("-ws");
  return {
    verb,
    names,
    withHooks,
    rest,
    workspaces,
    isEverywhere,
    moves: listValues(options, "-C --prefix --dir --cwd"),
  };
}

function listPackageScripts(program: string, args: string[], from: string, load: Load): Task[] {
  const { names, withHooks, rest, workspaces, isEverywhere, moves } = readManager(program, args);
  const start = withHooks.length > 0 ? moves.reduce(moveTo, from) : null;
  const root = start && findAbove(start, "package.json");
  if (!root) return [];
  return (isEverywhere ? listWorkspaces(root, workspaces, load) : [root]).flatMap((folder) => {
    const { scripts } = loadManifest(folder, load);
    return withHooks.flatMap((name) => {
      const script = isRecord(scripts) ? scripts[name] : undefined;
      if (typeof script !== "string") return [];
      const text = `${script} ${names.includes(name) ? joinWords(rest) : ""}`.trim();
      return { path: join(folder, "package.json"), name, folder, text };
    });
  });
}

interface Rule {
  path: string;
  needs: string[];
  lines: string[];
}

const MAKE_VALUES = wordSet("-C -f -I -o -W --directory --file --makefile");
const MAKE_VARIABLE = /^(?:(?:export|override) +)?([\w.-]+) *([:?+!]{0,2})=(.*)/;
const MOST_EXPANSIONS = 8;

/** The rules and variables of makefiles. Both sides of a conditional are kept, since either may run. */
function readMakefiles(paths: string[], folder: string, given: string[], load: Load) {
  const toEntry = (word: string) =>
    [word.slice(0, word.indexOf("=")), word.slice(word.indexOf("=") + 1)] as const;
  const fixed = new Map(given.map(toEntry));
  const variables = new Map(Object.entries({ MAKE: "make", RM: "rm -f", CURDIR: folder }));
  const rules = new Map<string, Rule[]>();

  function expand(line: string): string {
    let text = line.replaceAll("$$", "\0");
    // Each pass may add only so much, or variables that name each other would fill the memory.
    for (let pass = 0, room = MAX_VALUE_LENGTH; pass < MOST_EXPANSIONS && text.includes("$"); pass++)
      text = text.replace(/\$[({]([\w.-]+)[)}]/g, (_, name: string) => {
        const value = fixed.get(name) ?? variables.get(name);
        if (value === undefined || value.length > room) return `\${${name}}`;
        room -= value.length;
        return value.replaceAll("$$", "\0");
      });
    return text.replaceAll("$(shell ", "$(").replaceAll("\0", "$");
  }
  const listNames = (text: string): string[] => expand(text).match(/[^\s|]+/g) ?? [];

  const files = new Set(paths);
  for (const path of files) {
    let rule: Rule | undefined;
    let defined: string | undefined;
    for (const line of (load(path) ?? "").replace(/\\\n[\t ]*/g, " ").split("\n")) {
      const [, name, operator, value = ""] = MAKE_VARIABLE.exec(line.trim()) ?? [];
      if (line.startsWith("endef")) defined = undefined;
      else if (defined)
        variables.set(defined, `${variables.get(defined) ?? ""}${line.replace(/^\s*[@-]*/, "")}\n`);
      else if (line.startsWith("\t") && rule) rule.lines.push(line);
      else if (line.startsWith("define ")) defined = line.split(" ")[1];
      else if (name) {
        const old = variables.get(name);
        const [text = ""] = value.split("#", 1);
        if (operator !== "?" || !old)
          variables.set(name, `${operator === "+" ? (old ?? "") : ""} ${text.trim()}`.trimStart());
      } else if (/^[-s]?include /.test(line))
        for (const each of listNames(line).slice(1))
          expandStars(moveTo(folder, each) ?? path).forEach((file) => files.add(file));
      else {
        const [, targets, needs = "", recipe] = /^([^#:=]+)::?([^#;]*)(?:;(.*))?/.exec(line) ?? [];
        if (targets === undefined) continue;
        rule = { path, needs: listNames(needs), lines: recipe ? [recipe] : [] };
        for (const target of listNames(targets))
          if (!rules.get(target)?.push(rule)) rules.set(target, [rule]);
      }
    }
  }
  return {
    rules,
    expand,
    first: variables.get(".DEFAULT_GOAL") ?? [...rules.keys()].find((name) => !/^\.|%/.test(name)),
  };
}

function listMakeTargets(args: string[], from: string, load: Load): Task[] {
  const options = readOptions(args, MAKE_VALUES);
  const folder = listValues(options, "-C --directory").reduce(moveTo, from);
  if (folder === null || hasFlag(options, "-n -q -v --dry-run --just-print --version --help")) return [];
  const named = listValues(options, "-f --file --makefile").flatMap((name) => moveTo(folder, name) ?? []);
  const usual = ["GNUmakefile", "makefile", "Makefile"].map((name) => join(folder, name));
  const paths = named.length > 0 ? named : usual.filter((path) => load(path) !== null).slice(0, 1);
  const { rules, expand, first } = readMakefiles(paths, folder, options.operands.filter(isAssignment), load);
  const goals = options.operands.filter((word) => !isAssignment(word) && !/^\d+$/.test(word));
  const patterns = [...rules.keys()].filter((name) => name.includes("%"));
  const fits = (name: string, [start = "", end = ""]: string[]) =>
    name.startsWith(start) && name.endsWith(end);

  const tasks: Task[] = [];
  const seen = new Set<Rule>();
  const names = new Set(goals.length > 0 ? goals : [first ?? ""]);
  for (const name of names) {
    const found =
      rules.get(name) ?? rules.get(patterns.find((each) => fits(name, each.split("%"))) ?? "") ?? [];
    for (const rule of found.filter((each) => !seen.has(each))) {
      seen.add(rule);
      for (const need of rule.needs) names.add(need);
      const lines = rule.lines.map((line) =>
        expand(line)
          .replaceAll("$@", name)
          .replace(/^[\s@+-]+/, ""),
      );
      // Each line has a shell of its own, so a `cd` in one does not move the next.
      const texts = rules.has(".ONESHELL") ? [lines.join("\n")] : lines;
      for (const text of texts.toReversed()) tasks.push({ path: rule.path, name, folder, text });
    }
  }
  return tasks.toReversed();
}

export function listTasks(program: string, args: string[], folder: string, load: Load): Task[] {
  if (program === "make" || program === "gmake") return listMakeTargets(args, folder, load);
  if (isPackageManager(program)) return listPackageScripts(program, args, folder, load);
  if (!/^(?:npm-run-all|run-[sp])$/.test(program)) return [];
  return readOptions(args).operands.flatMap((name) => listPackageScripts("npm", ["run", name], folder, load));
}
