/** An object or a list as a program printed it: perhaps loosely written or cut short, with keys repeated. */
export interface Scanned {
  /** A list's keys are empty. `text` is a string's content, and any other value's source. */
  entries: { key: string; text: string; isString: boolean }[];
  children: { key: string; child: Scanned }[];
  source: string;
  closed: boolean;
  /** On lines of its own, and inside no other JSON. */
  alone: boolean;
  /** `maybe` beside a think tag that lacks its pair, which could as well be part of a quotation. */
  draft: "no" | "maybe" | "yes";
}

const THINK = "(?:think|thinking|thought|reasoning|scratch_?pad)";
// The third form of each is what Ollama's command line prints.
const THINK_START = String.raw`<${THINK}(?:\s[^<>\n]{0,100})?>|\[${THINK}\]|(?<![^\r\n])Thinking\.{3}`;
const THINK_END = String.raw`</${THINK}\s{0,9}>|\[/${THINK}\]|\.{3}done thinking\.`;
const THINK_ENDS = new RegExp(THINK_END, "gi");
const OPENER = new RegExp(String.raw`\{|\[(?=\s*[{["])|(${THINK_START})|(${THINK_END})`, "gi");
const GAP = /(?:[\s,]+|\/\/.*|\/\*[^*]{0,200}\*\/)*/y;
const KEY = /(?:"((?:[^"\\\n]|\\.){0,300})"|['“]([^'”\n]{0,300})['”]|([\w-]{1,300}))\s*:/y;
const STRING = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"(?=\s*[,}\]])/y;
const AFTER_VALUE = String.raw`\s*(?:[{}\]]|/[/*]|\x60{3}|"\w+":|$|,\s*(?:["'“{}[\]/]|\w+\s*:|$))`;
/** A string with raw quotes or line breaks ends at a quote that looks final, or where something else starts. */
const looseEnd = (quote: string): RegExp =>
  new RegExp(String.raw`\\[^]|(${quote})(?=${AFTER_VALUE})|\n(?=[ \t]*\{)|${THINK_END}`, "gi");
const LOOSE_ENDS: Record<string, RegExp> = { '"': looseEnd('"'), "'": looseEnd("'"), "“": looseEnd("”") };
const BARE_VALUE = /[^,{}[\]<\n]+/y;
const BARE_ITEM = /[\d.eE+-]+|true|false|null/y;
const LINE_END = /[ \t]*(?:[\r\n]|$)/y;
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f" };

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

const skipGap = (text: string, at: number): number => at + (matchAt(GAP, text, at)?.[0].length ?? 0);

const unescape = (text: string): string =>
  text.replace(/\\(?:u([\da-fA-F]{4})|([nrtbf"'\\/]))/g, (_, code: string | undefined, sign: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[sign] ?? sign),
  );

function scanString(text: string, at: number, ends: RegExp): { content: string; end: number } {
  const [strict] = matchAt(STRING, text, at) ?? [];
  if (strict) return { content: strict.slice(1, -1), end: at + strict.length };
  let found = matchAt(ends, text, at + 1);
  while (found?.[0].startsWith("\\")) found = ends.exec(text);
  const stop = found?.index ?? text.length;
  return { content: text.slice(at + 1, stop), end: found?.[1] ? stop + 1 : stop };
}

/** Where the last mark that ends a model's thinking ends, or 0. */
export function findThinkingEnd(text: string): number {
  let end = 0;
  for (const { 0: mark, index } of text.matchAll(THINK_ENDS)) end = index + mark.length;
  return end;
}

/**
 * Reads from the bracket at `start` for as long as it makes sense. A stack, since nesting has no bound.
 * JSON that never closes, such as a log line cut short, does not own the whole lines of JSON that follow it.
 */
function scanBrackets(text: string, start: number): [root: Scanned, ...following: Scanned[]] {
  const open: { node: Scanned; key: string; from: number; innerLists: number }[] = [];
  const onOwnLines = new Set<Scanned>();
  const following = new Set<Scanned>();
  let at = start;
  function enter(key: string): Scanned {
    const node: Scanned = { entries: [], children: [], source: "", closed: false, alone: false, draft: "no" };
    open.at(-1)?.node.children.push({ key, child: node });
    open.push({ node, key, from: at++, innerLists: 0 });
    return node;
  }
  const root = enter("");
  let lost = false;
  for (let top = open.at(-1); top; top = open.at(-1)) {
    const { node, from } = top;
    const next = lost ? at : skipGap(text, at);
    if (lost || text[next] === "}" || text[next] === "]") {
      if (!lost) at = next + 1;
      if (!lost && top.innerLists-- > 0) continue;
      node.closed = !lost;
      node.source = text.slice(from, at);
      if (!lost && text[from - 1] === "\n" && matchAt(LINE_END, text, at)) onOwnLines.add(node);
      if (lost) {
        for (const { child } of node.children) if (onOwnLines.has(child)) following.add(child);
        node.children = node.children.filter(({ child }) => !following.has(child));
      }
      open.pop();
      open.at(-1)?.node.entries.push({ key: top.key, text: node.source, isString: false });
      continue;
    }
    at = next;
    const isList = text[from] === "[";
    const named = isList ? null : matchAt(KEY, text, at);
    lost = !isList && !named;
    if (lost) continue;
    const key = unescape(named?.[1] ?? named?.[2] ?? named?.[3] ?? "");
    if (named) at = skipGap(text, at + named[0].length);
    const sign = text.charAt(at);
    const ends = LOOSE_ENDS[sign];
    if (isList && sign === "[") {
      // A list in a list is read as part of it, or a megabyte of brackets would cost a million nodes.
      top.innerLists++;
      at++;
    } else if (sign === "{" || sign === "[") enter(key);
    else if (ends) {
      const { content, end } = scanString(text, at, ends);
      node.entries.push({ key, text: unescape(content), isString: true });
      at = end;
    } else {
      const [bare = ""] = matchAt(isList ? BARE_ITEM : BARE_VALUE, text, at) ?? [];
      node.entries.push({ key, text: bare.trim(), isString: false });
      at += bare.length;
      lost = bare === "";
    }
  }
  for (const node of following) node.alone = true;
  return [root, ...following];
}

/**
 * The outermost JSON among other words, in time linear in the text. Tolerant JSON libraries expect one
 * document and recurse, so they can neither skip prose nor bear deep nesting.
 */
export function scanJson(text: string): Scanned[] {
  const found: Scanned[] = [];
  /** For each open think tag, how many had been found before it. */
  const thinking: number[] = [];
  let beforeStrayTag = 0;
  let tagEnd = 0;
  const thinkingEnd = findThinkingEnd(text);
  let at = 0;
  for (let opener = matchAt(OPENER, text, at); opener; opener = matchAt(OPENER, text, at)) {
    const { 0: token, 1: starts, 2: ends, index } = opener;
    // With no end to match, these are only words, which a script may print as progress.
    if (starts && !token.startsWith("<") && index >= thinkingEnd && token !== "[THINK]")
      at = index + token.length;
    else if (starts || ends) {
      if (starts) thinking.push(found.length);
      else if (thinking.length > 1) thinking.pop();
      // Some chat templates write the opening tag themselves, so that only the closing one is printed.
      else if (thinking.length === 0) beforeStrayTag = found.length;
      else for (const node of found.slice(thinking.pop())) node.draft = "yes";
      at = tagEnd = index + token.length;
    } else {
      const [node, ...following] = scanBrackets(text, index);
      let margin = index;
      while (/[ \t\ufeff]/.test(text.charAt(margin - 1))) margin--;
      const startsLine = margin === tagEnd || /[\r\n]/.test(text.charAt(margin - 1));
      at = index + node.source.length;
      node.alone = startsLine && (!node.closed || matchAt(LINE_END, text, at) !== null);
      if (node.entries.length > 0) found.push(node);
      for (const each of following) found.push(each);
    }
  }
  for (const [index, node] of found.entries())
    if (node.draft === "no" && (index < beforeStrayTag || index >= (thinking[0] ?? Infinity)))
      node.draft = "maybe";
  return found;
}
