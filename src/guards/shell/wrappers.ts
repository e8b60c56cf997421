import { hasFlag, isAssignment, listValues, nameProgram, readOptions, wordSet } from "./words.ts";

/** A program that runs the command in its arguments. Each list has spaces between its items. */
interface Wrapper {
  /** It runs a command only after one of these. */
  verbs?: string;
  /** Its flags that take a value. */
  values?: string;
  /** Instead of `values`, its flags that take none. */
  switches?: string;
  /** How many operands of its own come before the command. */
  own?: number;
  /** The flags whose value is the folder to run in. */
  folder?: string;
  /** The flags whose value is a script. */
  script?: string;
  /** With no command, it opens a shell if it has one of these flags, or always. */
  opensShell?: string | true;
  /** With one of these flags it runs nothing. */
  idle?: string;
  /** It joins the command's words, and has a shell read them again. */
  joins?: true;
  isRemote?: true;
  isBulk?: true;
}

const TABLE: Record<string, Wrapper> = {
  "nohup setsid builtin busybox unbuffer chronic caffeinate noglob winpty corepack cross-env": {},
  command: { idle: "-v -V" },
  "exec time nice ionice stdbuf strace xvfb-run sshpass": { values: "-a -c -e -f -n -o -p --adjustment" },
  "sudo doas": {
    values: "-u -g -h -p -C -R -T -U --user --group --host --prompt",
    folder: "-D --chdir",
    opensShell: "-i -s --login --shell",
  },
  "su runuser": { values: "-s -g -u --shell", own: 2, script: "-c --command", opensShell: true },
  env: { values: "-u --unset", folder: "-C --chdir", script: "-S --split-string" },
  "timeout gtimeout taskset gosu": { values: "-s -k --signal --kill-after", own: 1 },
  flock: { values: "-w -E --timeout", own: 1, script: "-c --command" },
  "script nix-shell": { own: Infinity, script: "-c --command --run", opensShell: true },
  watch: { values: "-n --interval", joins: true },
  xargs: { values: "-a -d -E -I -J -L -n -P -s --max-args --max-procs --delimiter --arg-file", isBulk: true },
  parallel: { values: "-a -j -n -I --jobs", isBulk: true, joins: true },
  "npx bunx pnpx uvx dotenv": { values: "-p -e -w --package --from --with --workspace", script: "-c --call" },
  "npm pnpm yarn bun": {
    verbs: "exec x dlx",
    values: "-p -w --package --workspace",
    script: "-c --call",
  },
  "uv poetry pipenv pdm hatch pipx conda mamba micromamba bundle": {
    verbs: "run exec",
    values: "-n -p --name --with --python --project --extra --group --env-file",
    folder: "--directory --cwd",
  },
  "python python3 py": { verbs: "-m" },
  ssh: {
    values: "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w",
    own: 1,
    idle: "-N -V -G -O",
    opensShell: true,
    joins: true,
    isRemote: true,
  },
  "gcloud vagrant fly flyctl": {
    verbs: "ssh",
    own: Infinity,
    script: "-c -C --command",
    opensShell: true,
    isRemote: true,
  },
  "docker podman nerdctl docker-compose podman-compose": {
    verbs: "exec run",
    switches: `-d -i -t -T -P -q --rm --detach --interactive --tty --no-TTY --no-tty --privileged --init --read-only
      --no-deps --build --service-ports --remove-orphans --quiet --publish-all`,
    own: 1,
    isRemote: true,
  },
  "kubectl oc": {
    verbs: "exec run debug rsh",
    switches: "-i -t -q --stdin --tty --rm",
    own: 1,
    isRemote: true,
  },
  ansible: { own: Infinity, script: "-a --args", isRemote: true },
  heroku: { verbs: "run", values: "-a -r --app --remote", joins: true, isRemote: true },
  chroot: { own: 1, opensShell: true, isRemote: true },
  wsl: { values: "-d -u --distribution --user", isRemote: true },
};

const WRAPPERS = new Map(
  Object.entries(TABLE).flatMap(([names, wrapper]) =>
    names.split(" ").map((name) => [name, wrapper] as const),
  ),
);
/** These may come before a wrapper's verb. */
const GROUPS = wordSet("compose container compute");
const MOST_WRAPPERS = 16;

export interface Unwrapped {
  wrappers: string[];
  words: string[];
  /** The folders that the wrappers move through. */
  moves: string[];
  elsewhere: string | null;
  isBulk: boolean;
}

/** The index of the first word after a wrapper's verb, or 0 if it has none. */
function findVerbEnd(words: string[], verbs: string[]): number {
  for (let at = 1; at < words.length; at++) {
    const word = words[at] ?? "";
    if (verbs.includes(word)) return at + 1;
    if (!word.startsWith("-") && !words[at - 1]?.startsWith("-") && !GROUPS.has(word)) break;
  }
  return 0;
}

/** Any tool of the form `TOOL run … -- COMMAND`, as those that supply secrets or a toolchain are. */
function unwrapUnknown(words: string[]): Unwrapped | null {
  const end = /^(?:run|exec|x)$/.test(words[1] ?? "") ? words.indexOf("--") + 1 : 0;
  if (end === 0 || /^(?:npm|pnpm|yarn|bun|cargo|go|dotnet|echo)$/.test(words[0] ?? "")) return null;
  return {
    wrappers: words.slice(0, end),
    words: words.slice(end),
    moves: [],
    elsewhere: null,
    isBulk: false,
  };
}

function unwrapOnce(words: string[]): Unwrapped | null {
  const program = nameProgram(words[0] ?? "");
  const wrapper = WRAPPERS.get(program);
  if (!wrapper) return unwrapUnknown(words);
  const { verbs, values = "", switches, own = 0, folder = "", script = "", opensShell, idle = "" } = wrapper;
  const start = verbs ? findVerbEnd(words, verbs.split(" ")) : 1;
  if (start === 0) return null;
  const listed = wordSet(switches ?? `${values} ${folder} ${script}`);
  const takesValue = { has: (name: string) => listed.has(name) === (switches === undefined) };
  const options = readOptions(words.slice(start), takesValue, own);
  const end = start + (options.places[own] ?? words.length);
  const [given] = listValues(options, script);
  const [entry] = listValues(options, "--entrypoint");
  let inner = entry
    ? [entry, ...words.slice(start + (options.places[0] ?? words.length) + 1)]
    : words.slice(end);
  if (given !== undefined) inner = ["sh", "-c", [given, ...inner].join(" ")];
  else if (inner.length > 0 && wrapper.joins) inner = ["sh", "-c", inner.join(" ")];
  else if (hasFlag(options, `${idle} --help --version`)) return null;
  else if (inner.length === 0) {
    if (!(opensShell === true || hasFlag(options, opensShell ?? ""))) return null;
    inner = ["sh"];
  }
  const place = [program, ...options.operands.slice(0, own)].join(" ");
  return {
    wrappers: words.slice(0, end).filter((word) => given === undefined || !word.endsWith(given)),
    words: inner,
    moves: listValues(options, folder),
    elsewhere: wrapper.isRemote ? place : null,
    isBulk: wrapper.isBulk ?? false,
  };
}

/** The command inside any assignments and wrappers. A wrapper's script is given as `sh -c SCRIPT`. */
export function unwrap(words: string[]): Unwrapped & { isWhole: boolean } {
  const found: Unwrapped = { wrappers: [], words, moves: [], elsewhere: null, isBulk: false };
  for (let count = 0; count < MOST_WRAPPERS; count++) {
    const start = found.words.findIndex((word) => !isAssignment(word) && word !== "-");
    if (start !== 0) {
      found.wrappers = found.wrappers.concat(start < 0 ? found.words : found.words.slice(0, start));
      found.words = start < 0 ? [] : found.words.slice(start);
    }
    const inner = unwrapOnce(found.words);
    if (!inner) return { ...found, isWhole: true };
    found.wrappers = found.wrappers.concat(inner.wrappers);
    found.words = inner.words;
    found.moves = found.moves.concat(inner.moves);
    found.elsewhere ??= inner.elsewhere;
    found.isBulk ||= inner.isBulk;
  }
  return { ...found, isWhole: false };
}
