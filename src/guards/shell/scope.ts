import { isAbsolute, resolve } from "node:path";
import type { Env } from "../../config/settings.ts";
import { isUnknown, readOptions } from "./words.ts";

/** A longer path or value counts as unknown, so that `cd a` or `a=$a$a`, repeated, costs no more each time. */
export const MAX_VALUE_LENGTH = 4096;

/** A variable that is named like a credential, or is a URL with a password. */
const isSecret = (name: string, value: string): boolean =>
  /(?:pass(?:w(?:or)?d)?|_pwd?|secret|token|key|credentials?)$/i.test(name) ||
  /^[\w+]+:\/\/[^\s:/]*:[^\s@]+@/.test(value);

/** What one shell process knows. */
export interface Scope {
  folder: string | null;
  /** The last folder that was known. */
  lastFolder: string | null;
  previousFolder: string | null;
  pushedFolders: (string | null)[];
  /** A variable with no value is set to something unknown. */
  variables: Map<string, { value: string | undefined; isExported: boolean }>;
  /** Whether `exec >file` has sent its output somewhere. */
  isRedirected: boolean;
  parent: Scope | null;
  /** A subshell sees all its parent's variables, and another program only those exported. */
  isSubshell: boolean;
}

export function createScope(folder: string | null, env: Env = {}): Scope {
  return {
    folder,
    lastFolder: folder,
    previousFolder: null,
    pushedFolders: [],
    variables: new Map(Object.entries(env).map(([name, value]) => [name, { value, isExported: true }])),
    isRedirected: false,
    parent: null,
    isSubshell: false,
  };
}

export const forkScope = (parent: Scope, isSubshell = true): Scope => ({
  ...parent,
  pushedFolders: [],
  variables: new Map(),
  parent,
  isSubshell,
});

function findVariable(scope: Scope, name: string) {
  let needsExport = false;
  for (let each: Scope | null = scope; each; each = each.parent) {
    const variable = each.variables.get(name);
    if (variable) return needsExport && !variable.isExported ? undefined : variable;
    needsExport ||= !each.isSubshell;
  }
  return undefined;
}

export const lookUp = (scope: Scope, name: string): string | undefined =>
  name === "PWD" ? (scope.folder ?? undefined) : findVariable(scope, name)?.value;

export const isSet = (scope: Scope, name: string): boolean => findVariable(scope, name) !== undefined;

export function setVariable(scope: Scope, name: string, value: string | undefined, exports = false): void {
  // A secret is never filled in, so that one from `source .env` cannot be shown with a command that uses it.
  const isKept = value !== undefined && value.length <= MAX_VALUE_LENGTH && !isSecret(name, value);
  scope.variables.set(name, {
    value: isKept ? value : undefined,
    isExported: exports || (findVariable(scope, name)?.isExported ?? false),
  });
}

/** Applies `NAME=value`. If a branch replaces one value with another, either may hold afterwards. */
export function assign(scope: Scope, word: string, { exports = false, isBranch = false }): void {
  const [, name = "", appends, given] = /^(\w*)(?:(\+?)=(.*))?/s.exec(word) ?? [];
  const old = lookUp(scope, name);
  if (given === undefined) setVariable(scope, name, old, exports);
  else if (appends) setVariable(scope, name, `${old ?? `$${name}`}${given}`, exports);
  else setVariable(scope, name, isBranch && old && old !== given ? undefined : given, exports);
}

/** Sets `$1` and so on. Null means that they are unknown. */
export function setArguments(scope: Scope, args: readonly string[] | null): void {
  for (let at = 0; at < 9; at++) setVariable(scope, String(at + 1), args ? (args[at] ?? "") : undefined);
  for (const name of "@*") setVariable(scope, name, args?.join(" "));
}

/** The full path of `path`, or null if it cannot be known. */
export function moveTo(folder: string | null, path: string): string | null {
  if (path === ".") return folder;
  if (isUnknown(path) || path.startsWith("~") || (folder === null && !isAbsolute(path))) return null;
  const moved = resolve(folder ?? "", path);
  return moved.length > MAX_VALUE_LENGTH ? null : moved;
}

export function setFolder(scope: Scope, folder: string | null): void {
  scope.previousFolder = scope.folder;
  scope.folder = folder;
  scope.lastFolder = folder ?? scope.lastFolder;
}

/** Applies what a command does to its own shell. */
export function applyBuiltin(scope: Scope, program: string, args: string[], isBranch: boolean): void {
  if (/^(?:cd|chdir|pushd|set-location)$/.test(program)) {
    const [target = lookUp(scope, "HOME") ?? "~"] = readOptions(args).operands;
    if (program === "pushd") scope.pushedFolders.push(scope.folder);
    const folder = target === "-" ? scope.previousFolder : moveTo(scope.folder, target);
    setFolder(scope, /[*?]/.test(target) ? null : folder);
  } else if (program === "popd") setFolder(scope, scope.pushedFolders.pop() ?? null);
  else if (/^(?:export|local|declare|readonly|typeset)$/.test(program))
    for (const word of args) assign(scope, word, { exports: program === "export", isBranch });
  else if (/^(?:read|unset|mapfile|getopts)$/.test(program))
    for (const name of args) setVariable(scope, name, undefined);
  else if (program === "shift") for (const name of "123456789") setVariable(scope, name, undefined);
}
