import {
  cutBeforeCommand,
  findOpeningQuotes,
  type Found,
  isUnlikeWords,
  keepLiteral,
  type Literal,
  looksRandom,
  readLiteral,
  type Variables,
} from "./literals.ts";

// Secrets that have no shape of their own, and are known by where they stand.

/** How a name ends, and the kind of secret that it then holds. */
const NAMES = {
  password:
    /pass(?:word|wd|phrase)|(?<![a-z])pass(?!:)|(?<=[_.-])pass|(?<=[_;])pwd|(?<=_)pw|(?<=ssh|pg)pass|rediscli_auth/,
  key: /(?:api|access|secret|private|auth|signing|encryption|master|license|account|app)[_.-]?key|secret_key_base/,
  token: /token/,
  secret: /secret/,
};
const ANY_NAME = Object.entries(NAMES)
  .map(([kind, { source }]) => `(?<${kind}>${source})`)
  .join("|");
const anyOf = (...patterns: RegExp[]): string => patterns.map(({ source }) => source).join("|");
/** What stands for `=` in an XML element, in a Dockerfile, and in a call that sets a variable or gives its default. */
const LIKE_EQUALS = anyOf(
  />(?<=<[\w:.-]{1,60}>)(?=[^<\s]{1,300}<\/)/,
  / (?<=\bENV \w{1,60} )(?![ =])/,
  /["'](?<=(?:define|env|environ\.get|env\.fetch|property)\(["'][\w.]{1,60}["']), ?(?=["'])/,
);
const SIGN = anyOf(
  /(?:\\?["']\]?)?[ \t]{0,40}(?::=|=>|=|:(?: ?str(?:ing)? =)?)[ \t]{0,40}/,
  // A name and a value that are given apart, as in Kubernetes and in XML's attributes.
  /(?:["'],?\s{0,40}|\r?\n[+-]? {0,40})["']?value["']?[=:] ?/,
  /\((?<=\bset\w{1,40}\()(?=["'])/,
  / /,
);
/** The end of such a name, or of one that may hold a key, and then whatever gives it a value. */
const ASSIGNMENT = new RegExp(
  String.raw`(?:${ANY_NAME}|_key|_salt|credentials?)(?:_?\d|_(?:prod|production|staging|dev|test|old|new))?(?<written>(?<equals>${LIKE_EQUALS})|${SIGN})`,
  "gi",
);

/** The rest of one command, which may go on after a backslash. */
const ARGUMENTS = String.raw`(?:[^\n;|&]|(?<=\\\r?)\n){0,300}?\s`;
const option = (program: string, flag: string): RegExp =>
  new RegExp(String.raw`\b(?:${program})(?=\s)${ARGUMENTS}(?:${flag})`, "g");

/** Each ends where a password starts. */
const BEFORE_PASSWORD = [
  option("mysql[a-z]{0,10}|mariadb[a-z-]{0,10}", "-p|--password=(?=[\"'])"),
  option("(?:docker|podman|helm registry|az|oc) login|mongo(?:sh|dump|restore|export|import)?", "-p +"),
  option("redis-cli", "-a +"),
  option("sqlcmd", "-P *"),
  option("curl", String.raw`(?:-[a-zA-Z]{0,5}[uU] *|--(?:proxy-)?user[ =])["']?[\w.@$-]{0,100}:`),
  option("openssl", "-pass(?:in|out)? +pass:"),
  /\bsshpass +-p */g,
  /\baws configure set [\w.]{0,60}(?:secret_access_key|session_token) +/g,
  /(?:^[+-]?|--|\bconfig set )(?:requirepass|masterauth) +/gim,
  /\becho +(?:-n +)?(?=[^\s|]{1,300} ?\|[^\n|;&]{1,300}--password-stdin)/g,
  // A .netrc file, whose words may be on one line or on several.
  /\bmachine +\S{1,200}\s[\s+-]{0,40}login +\S{1,200}\s[\s+-]{0,40}password +/g,
  /\b(?:identified(?: with \w+)? by|(?:with|encrypted|login|(?:role|user) \S{1,64}) password) +(?=\\?')/gi,
];
const URL_PASSWORD =
  // A port and then `?`, `#` or a second host is no password, and a mask there would hide where the URL leads.
  /(?<=\w):\/\/[^\s:/"'`?#\\]{0,100}:(?!\d*[?#])([^\s/@"'`\\]{1,300}(?:@[^\s/@"'`\\?#.,]{0,100}){0,3})@/dg;
/** Each holds a password in its first group. */
const AROUND_PASSWORD = [
  URL_PASSWORD,
  // Go's address of a database, a line of .pgpass, and the default of a password's variable.
  /(?<=\w):([^\s:/@"'`\\]{1,300})@(?:tcp|unix)\(/dg,
  /^[+-]?[a-z\d*][\w.-]{0,100}:(?:[56]43\d|\*):[\w*-]{1,64}:[a-z*][\w-]{0,64}:([^\s:;&|<>"'`]{1,300})\r?$/dgm,
  /PASSWORD(?:=|: )"?\$\{\w{0,60}PASSWORD:?-([^\s{};&|<>"'`]{1,300})\}/dg,
];
/** A token in place of a URL's user, a URL's signature, the end of a Discord webhook, and Docker's stored login. */
const AROUND_TOKEN =
  /(?:(?<=\w):\/\/(?=\w{20,200}@)|[?&]sig(?:nature)?=|-Signature=|\/api\/webhooks\/\d{1,30}\/|"auth": ?")([\w%+=-][\w%+=/-]{15,})/dg;
const HEADER_TOKEN =
  /(?:\bauthorization\\?["']?\]? ?[:=,] {0,4}\\?["']?(?:(?:bearer|basic|token|bot|apikey) +)?|\bbearer +|\bcookie: *[\w.-]{1,60}=)([\w.~+/:=-]{6,})(?![\w.~+/:=([-])/dgi;

const ENV_FILE = /(?:^|\/)\.env(?:\.[\w.-]+)?$|\.env$/;
const PROGRAM_FILE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|php|swift|c|cpp)$/;
const SETTINGS_FILE = /\.(?:ya?ml|ini|cfg|cnf|conf|properties|npmrc|pypirc)$|(?:^|\/)credentials$/;

/** Gives the file that each place in a text belongs to. Ask for places in order. */
function followFiles(text: string, name: string): (at: number) => string {
  const headers = [...text.matchAll(/^(?:---|\+\+\+) "?[ab]\/([^\t\r\n"]{1,1000})/gm)];
  let next = 0;
  return (at) => {
    while ((headers[next]?.index ?? Infinity) < at) next += 1;
    return headers[next - 1]?.[1] ?? name;
  };
}

interface Assignment extends Literal {
  name: string;
  kind: string | undefined;
  sign: string;
  /** Whether it is a statement of its own, at the start of a line. */
  startsLine: boolean;
  /** Whether its quote cannot be closing an earlier string, which would leave its words to run. */
  isEnclosed(): boolean;
  /** The character before the name, and the one after the value. */
  before: string;
  after: string;
  file: string;
}

const STARTS_LINE = /(?<!\\\r?)\n[+-]? *(?:export )?\w+$/;

const STARTS_COMMAND = /(?<!\\\r?)(?:\n[+-]?|[;&|]) *(?:sudo )?$/;

const isVariable = ({ name, sign }: Assignment): boolean => sign === "=" && /^[A-Z][A-Z0-9_]*$/.test(name);

/** Whether this is a place where a bare word is a value, and not the name of one. */
function takesBareWords(each: Assignment): boolean {
  const { name, sign, before, after, value, quoted, file } = each;
  if (sign === " ") return false;
  if (ENV_FILE.test(file) || SETTINGS_FILE.test(file)) return true;
  if (sign !== "=") return false;
  // A word among a command's or a connection's words. A program's argument has a comma or a bracket after it.
  const isWord = !quoted && /^[ "']?$/.test(after) && !/_|pass|pw/i.test(value);
  return isVariable(each) || name.startsWith("--") || /[?&;<]/.test(before) || isWord;
}

const WORDS = /^\w[\w !?.,-]*$/;

/** A passphrase, as a shell or an environment file sets one. If the text expands it, its words could be a command. */
const isPassphrase = (each: Assignment, variables: () => Variables): boolean =>
  each.kind === "password" &&
  isVariable(each) &&
  each.startsLine &&
  each.isEnclosed() &&
  WORDS.test(each.value) &&
  !/password/i.test(each.value) &&
  !variables().read.has(each.name);

/** As a program names a variable or a type: `hash_v2`, `base64Key`, `Uint8Array`, `v1.Key`. */
const IDENTIFIER =
  /^[a-z_][a-z]*\d{0,3}(?:_[a-z\d]+|[A-Z][a-z]+\d{0,3})+$|^[A-Z][a-z]+\d{1,3}(?:[A-Z][a-z]+)+$|^[a-z_]\w*\.[A-Za-z_]\w*$/;

function holdsSecret(each: Assignment, variables: () => Variables): boolean {
  const { name, kind, sign, value, quoted, after, file } = each;
  if (sign === " " && !name.startsWith("--")) return false;
  if (!quoted && after === "(") return false;
  if (!quoted && !ENV_FILE.test(file) && !SETTINGS_FILE.test(file)) {
    // To a shell, `NAME= word` runs the word. In a program, `name = word` reads a variable.
    const isCode =
      /^=[ \t]/.test(sign) || (PROGRAM_FILE.test(file) && /\s/.test(sign) && /^\w+$/.test(value));
    if (isCode && sign !== " " && !looksRandom(value)) return false;
  }
  if (/\s/.test(value)) return isPassphrase(each, variables);
  // Any other key may be a cache's or a map's.
  if (!kind) return (ENV_FILE.test(file) || isVariable(each)) && !/PUB/i.test(name) && looksRandom(value);
  if (takesBareWords(each) && (quoted || after !== ")")) {
    if (kind === "password") return true;
    if (isVariable(each)) return value.length >= 8 || (value.length >= 6 && isUnlikeWords(value));
  } else if (!quoted && !looksRandom(value) && (IDENTIFIER.test(value) || /[,;)]/.test(after))) return false;
  if (kind === "password") {
    // Such words are as often a field's name or its label.
    const isLabel = /[^a-z-]|pass|pwd/.test(value) && !/secret/i.test(value);
    const isWords = quoted && value.length >= 8 && !isLabel;
    return (value.length >= 6 && (isUnlikeWords(value) || /^\d+$/.test(value))) || isWords;
  }
  // Parsers have tokens too.
  const isSpecific = kind !== "token" || /^--|(?:auth|access|api|bot|refresh)[_-]?token$/i.test(name);
  const isOdd = (value.length >= 8 && isUnlikeWords(value)) || (quoted && /^[a-z]{20,}$/.test(value));
  return looksRandom(value) || (isSpecific && isOdd);
}

function* findAssigned(
  text: string,
  fileName: string,
  variables: () => Variables,
  opensAt: (at: number) => boolean,
): Generator<Found> {
  const fileAt = followFiles(text, fileName);
  let readTo = 0;
  for (const { 0: whole, index, groups = {} } of text.matchAll(ASSIGNMENT)) {
    if (index < readTo) continue;
    const { written = "", equals } = groups;
    const sign = equals ? "=" : written;
    const lead = text.slice(Math.max(0, index - 80), index + whole.length - written.length);
    // A diff's minus is no part of a name, and an option's dashes are.
    const [, before = "", name = ""] = /(^|[^\w.-]|(?<![\w.-])-(?!-))((?:--)?\w[\w.-]*)$/.exec(lead) ?? [];
    if (sign === " " && !name.startsWith("--")) continue;
    const file = fileAt(index);
    const literal = readLiteral(text, index + whole.length, ENV_FILE.test(file));
    readTo = literal.start + literal.value.length;
    const isEnclosed = (): boolean => opensAt(literal.start - 1);
    const value = keepLiteral(literal.value, variables, ENV_FILE.test(file));
    const kind = Object.keys(NAMES).find((each) => groups[each]);
    const startsLine = STARTS_LINE.test((index > 80 ? "…" : "\n") + lead);
    const each = {
      ...literal,
      startsLine,
      isEnclosed,
      value,
      name,
      kind,
      sign,
      before,
      after: text.charAt(readTo),
      file,
    };
    // `${NAME:-default}` and `$NAME: ` read a variable.
    if (!value || (before === "{" && sign === ":" && !literal.quoted)) continue;
    if (!holdsSecret(each, variables) || variables().run.has(name)) continue;
    const { length } = literal.quoted ? cutBeforeCommand(text, literal.start, value, isEnclosed) : value;
    if (length > 0) yield { start: literal.start, end: literal.start + length, kind: kind ?? "key" };
  }
}

/** Passwords and tokens in assignments, commands, URLs and headers. `file` names the file that the text is. */
export function findPasswords(text: string, file: string, variables: () => Variables): Found[] {
  let openingQuotes: Set<number> | undefined;
  const opensAt = (at: number): boolean =>
    (openingQuotes ??= findOpeningQuotes(text, /\.(?:diff|patch)$/.test(file))).has(at);
  const found = [...findAssigned(text, file, variables, opensAt)];
  function add(start: number, value: string, kind: string): void {
    const { length } = text.charAt(start + value.length) === "(" ? "" : keepLiteral(value, variables);
    if (length > 0) found.push({ start, end: start + length, kind });
  }
  for (const pattern of BEFORE_PASSWORD) {
    let readTo = 0;
    for (const { 0: whole, index } of text.matchAll(pattern)) {
      if (index < readTo) continue;
      const { start, value } = readLiteral(text, index + whole.length);
      readTo = start + value.length;
      const isEnclosed = (): boolean => opensAt(start - 1);
      // Words are one password only if no other program, such as ssh, takes their quotes off first.
      const isDirect = STARTS_COMMAND.test(
        (index > 80 ? "…" : "\n") + text.slice(Math.max(0, index - 80), index),
      );
      if (!/\s/.test(value) || (isDirect && WORDS.test(value) && isEnclosed()))
        add(start, cutBeforeCommand(text, start, value, isEnclosed), "password");
    }
  }
  for (const { 1: value = "", indices } of AROUND_PASSWORD.flatMap((each) => [...text.matchAll(each)]))
    // The last word runs on into the host, so it is no command.
    add(
      indices?.[1]?.[0] ?? 0,
      cutBeforeCommand(text, 0, `${value}@`, () => false).slice(0, value.length),
      "password",
    );
  for (const { 1: value = "", indices } of text.matchAll(AROUND_TOKEN))
    if (looksRandom(value)) add(indices?.[1]?.[0] ?? 0, value, "token");
  for (const { 0: whole, 1: value = "", indices } of text.matchAll(HEADER_TOKEN)) {
    const hasScheme = /^auth.*[a-z] +$/i.test(whole.slice(0, -value.length));
    const isToken = hasScheme || looksRandom(value);
    if (isToken) add(indices?.[1]?.[0] ?? 0, value.replace(/\.$/, ""), "token");
  }
  return found;
}
