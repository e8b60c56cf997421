import { readGit } from "./git.ts";
import type { Language } from "./reading.ts";
import { hasFlag, joinWords, listValues, readOptions, wordSet } from "./words.ts";

/** Code that a command is given to run. With neither `text` nor `path`, it is read from standard input. */
export interface Run {
  language: Language;
  text?: string;
  path?: string;
  /** A script's `$0`, `$1` and so on. */
  args?: string[];
  /** Whether it runs in the caller's own shell, as with `source`. */
  isSourced?: boolean;
  /** Whether the file is a script only if its first line says so. */
  isProgram?: boolean;
  /** Whether `text` is made up from the command's words, so that the command should be shown in its place. */
  isImplied?: boolean;
  /** Whether, with nothing on standard input, the program waits for someone to type. */
  waits?: boolean;
}

const SHELLS = wordSet("sh bash zsh dash ksh ash fish");
const SHELL_VALUES = wordSet("-o -O --rcfile --init-file");
export const INTERPRETER = /^(?:python[\d.]*|py|node|nodejs|bun|deno|tsx|ts-node|perl|ruby|php)$/;

/** A database client's flags for a statement, and how many operands it takes before one. */
const CLIENTS = new Map<string, [flags: string, operands: number]>(
  Object.entries({
    "psql pgcli usql": ["-c --command -l --list", Infinity],
    "mysql mariadb mycli cqlsh": ["-e --execute", Infinity],
    "sqlite3 sqlite duckdb litecli": ["-c -s", 1],
    "mongo mongosh": ["--eval", Infinity],
    "cypher-shell": ["-f --file", 1],
    "redis-cli valkey-cli": ["--scan --eval --rdb --bigkeys", 0],
    "sqlcmd clickhouse-client snowsql": ["-Q -q --query", Infinity],
  } satisfies Record<string, [string, number]>).flatMap(([names, client]) =>
    names.split(" ").map((name) => [name, client] as const),
  ),
);
const CLIENT_VALUES = wordSet("-h -p -a -n -u --host --port --user --pass");
/** Any other tool is taken for a database client if it, or one of its verbs, is named like one. */
const CLIENT_WORD = /^(?:\w+:)?(?:\w*sql\w*|query|execute(?:-\w+)?|dbshell|db|clickhouse|trino|influx)$/i;
const WRAPPED = /^(?:git|rm|docker|kubectl|helm|terraform|aws|gcloud|az|npm|pnpm|yarn)$/;
/** These take names and text, and never a verb or a statement. */
export const PLAIN_PROGRAMS = wordSet(
  `echo printf cat tee head tail less grep egrep fgrep rg ag ack sed awk jq yq sort uniq wc cut tr diff ls cd pushd
   mkdir touch cp mv ln rm rmdir chmod chown find fd stat file du tree test [ which type man tldr whatis apropos tar zip
   unzip vi vim nano code open git export local declare read set unset alias write-host write-output select-string
   command hash whereis help info pgrep bat logger true :`,
);

function listShellRuns(args: string[]): Run[] {
  const options = readOptions(
    args.map((word) => word.replace(/^\+(?=[a-z]+$)/, "-")),
    SHELL_VALUES,
    0,
  );
  const [first, ...rest] = options.operands;
  if (hasFlag(options, "-n --version --help")) return [];
  if (hasFlag(options, "-c")) return [{ language: "shell", text: first ?? "", args: rest }];
  if (first === undefined || first === "-" || hasFlag(options, "-s"))
    return [{ language: "shell", waits: true }];
  return [{ language: "shell", path: first, args: options.operands }];
}

function listWindowsRuns(args: string[]): Run[] {
  const at = args.findIndex((word) => /^(?:-c|-command|\/[ck])$/i.test(word));
  if (at >= 0) return [{ language: "powershell", text: args.slice(at + 1).join(" ") }];
  const path = args.find((word) => /\.ps1$/i.test(word));
  if (path !== undefined) return [{ language: "powershell", path }];
  return [{ language: "powershell", waits: !args.some((word) => /^-+(?:v|version|h|help)$/i.test(word)) }];
}

function listClientRuns(program: string, args: string[]): Run[] {
  const [flags = "", mostOperands = -1] = CLIENTS.get(program) ?? [];
  const options = readOptions(args, mostOperands === 0 ? CLIENT_VALUES : undefined);
  // Every argument is looked at, which spares a list of each client's flags.
  const values = args.map((word) => word.replace(/^--[\w-]+=|^-[cefqQ](?=\S+[\s.])/, ""));
  const paths = values.filter(
    (value, at) =>
      /^\S+\.(?:sql|cql|ddl)$/i.test(value) ||
      (CLIENTS.has(program) && (value.endsWith(".js") || /^(?:-f|--file)$/.test(args[at - 1] ?? ""))),
  );
  const isGiven =
    paths.length > 0 ||
    options.operands.length > mostOperands ||
    hasFlag(options, `${flags} -V --version --help`);
  return [
    ...values.filter((text) => /[\s(]|^flush/i.test(text)).map((text): Run => ({ language: "sql", text })),
    ...paths.filter((path) => path !== "-").map((path): Run => ({ language: "sql", path })),
    { language: "sql", waits: !isGiven },
  ];
}

/** Patterns that stand for what `find` could find. */
export function listFound(args: string[]): string[] {
  const paths = args.filter((word) => !/^-[HLP]$/.test(word));
  const end = paths.findIndex((word) => /^[-(!]/.test(word));
  const roots = end === 0 ? ["."] : paths.slice(0, end < 0 ? undefined : end);
  const at = args.indexOf("-name");
  const isNarrowed =
    at >= 0 &&
    !args.some((word, place) => /^(?:-o|-or|-not|!|,)$/.test(word) || (word === "-delete" && place < at));
  const name = isNarrowed ? (args[at + 1] ?? "*") : "*";
  return roots.map((root) => `${root}/${name.includes("*") ? "" : "*/"}${name}`);
}

function listFindRuns(args: string[], found: string[]): Run[] {
  const runs: Run[] = [];
  // One stands for several, since each `{}` would otherwise repeat them all.
  const [each = ""] = found.length === 1 && (found[0] ?? "").length < 200 ? found : ["$_/*"];
  let words: string[] | null = null;
  for (const word of [...args, ";"]) {
    if (words && (word === ";" || word === "+")) {
      runs.push({ language: "shell", text: joinWords(words), isImplied: true });
      words = null;
    } else if (words) words.push(word.replaceAll("{}", () => each));
    else if (/^(?:-exec|-execdir|-ok|-okdir|--exec|--exec-batch|-[xX])$/.test(word)) words = [];
  }
  return runs;
}

function listGitScripts(words: string[]): string[] {
  const git = readGit(words);
  if (git.verb.startsWith("!")) return [`${git.verb.slice(1)} ${git.args.join(" ")}`];
  if (git.verb === "rebase") return listValues(git, "-x --exec");
  const at = git.verb === "submodule" ? git.args.indexOf("foreach") : -1;
  return at < 0 ? [] : [readOptions(git.args.slice(at + 1), undefined, 0).operands.join(" ")];
}

/** A wrapper that we do not know, as in `retry 3 git push -f`, shows by the program among its arguments. */
function listWrappedRuns(program: string, args: string[]): Run[] {
  if (WRAPPED.test(program) || CLIENTS.has(program)) return [];
  const at = args.findIndex((word) => WRAPPED.test(word));
  if (at < 0 || at === args.length - 1) return [];
  return [{ language: "shell", text: joinWords(args.slice(at)), isImplied: true }];
}

/** What a command runs besides its own program. Package scripts and make targets are in `tasks.ts`. */
export function listRuns(program: string, words: string[]): Run[] {
  const [first = "", ...args] = words;
  const inShell = (text: string): Run => ({ language: "shell", text });
  if (SHELLS.has(program)) return listShellRuns(args);
  if (/^(?:pwsh|powershell|cmd)$/.test(program)) return listWindowsRuns(args);
  if (/^(?:eval|iex|invoke-expression)$/.test(program))
    return [{ ...inShell(args.join(" ")), isSourced: true }];
  if (program === "source" || first === ".")
    return [{ language: "shell", path: args[0] ?? "", isSourced: true }];
  if (program === "trap") return args.slice(0, 1).map(inShell);
  if (program === "git") return listGitScripts(words).map(inShell);
  if (program === "find") return listFindRuns(args, listFound(args));
  if (program === "fd") return listFindRuns([...args, "{}"], []);
  if (/^(?:tmux|screen|concurrently)$/.test(program))
    return args.filter((word) => /\s/.test(word)).map(inShell);
  if (program === "awk")
    return args.filter((word) => word.includes("system(")).map((text) => ({ language: "other", text }));
  if (PLAIN_PROGRAMS.has(program)) return [];
  // A script's arguments are read where the script uses them.
  const runs = first.includes("/") ? [] : listWrappedRuns(program, args);
  if (first.includes("/")) {
    const language = /\.ps1$/i.test(first) ? "powershell" : "shell";
    runs.push({ language, path: first, args: words, isProgram: true });
  }
  if (INTERPRETER.test(program)) {
    const texts = args.flatMap((word, at) =>
      /^(?:-[a-z]*[cepr]|-E|--eval|--print|eval)$/.test(args[at - 1] ?? "")
        ? word
        : (/^--eval=(.*)/s.exec(word)?.[1] ?? []),
    );
    const isFed = texts.length === 0 && !args.some((word) => /\.\w+$/.test(word));
    runs.push(...texts.map((text): Run => ({ language: "other", text })));
    if (isFed || args.includes("-")) runs.push({ language: "other" });
  }
  const verbs = args.filter((word) => !word.startsWith("-")).slice(0, 3);
  const isClient =
    CLIENTS.has(program) ||
    (!/^(?:gh|glab|bulletin|\w*(?:dump|lint|fluff|format)\w*)$/.test(program) &&
      [program, ...verbs].some((word) => word.length < 30 && CLIENT_WORD.test(word)));
  return isClient ? runs.concat(listClientRuns(program, args)) : runs;
}

const STRING = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|`[^`]*`?/g;
const STARTS_PROGRAMS =
  /\b(?:system|popen|subprocess|child_process|execSync|execa|spawn\w*|shell_exec|passthru)\b/i;
const SENDS_SQL = /\b(?:execute\w*|exec|query|run|raw)\w*\s*\(/i;

/** The shell commands and SQL that a program in another language seems to run: its strings, if it runs any. */
export function listRunsInCode(program: string, code: string): Run[] {
  const hasBackticks = /^(?:perl|ruby|php)$/.test(program);
  const strings: string[][] = [];
  let end = -1;
  for (const { index, 0: quoted } of code.matchAll(STRING)) {
    const text = quoted.slice(1, -1).replace(/\\(.)/g, (_, mark: string) => (mark === "n" ? "\n" : mark));
    // Strings in a list, as in `["git", "push"]`, are the words of one command.
    if (end >= 0 && /^,[\s[]*$/.test(code.slice(end, index))) strings.at(-1)?.push(text);
    else strings.push([text]);
    end = index + quoted.length;
  }
  const bare = code.replace(STRING, (quoted) => (/^.(?:node:)?child_process.$/.test(quoted) ? quoted : "``"));
  const runs: Run[] = [];
  if (STARTS_PROGRAMS.test(bare) || (hasBackticks && (code.includes("`") || /\bexec\b/.test(bare))))
    for (const [first = "", ...rest] of strings)
      runs.push({ language: "shell", text: `${first} ${joinWords(rest)}` });
  if (SENDS_SQL.test(bare)) {
    const blocks = Array.from(code.matchAll(/"""([^]*?)"""/g), ([, text = ""]) => text);
    for (const text of [...strings.flat(), ...blocks]) runs.push({ language: "sql", text });
  }
  return runs;
}

/** Code with its strings blanked, so that what it only prints is not taken for a call. Places are kept. */
export const blankStrings = (code: string): string =>
  code.replace(STRING, (quoted) => " ".repeat(quoted.length));
