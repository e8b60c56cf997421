import { existsSync } from "node:fs";
import { parse, type ParsedScript, type SyntaxNode } from "unbash";
import type { Env } from "../../config/settings.ts";
import { addCommand, spell } from "./command.ts";
import { type Context, MAX_CHARACTERS, type Outcome, PastLimit, type Reader, spend } from "./context.ts";
import { isTemporary } from "./deletions.ts";
import { MAX_FILE_BYTES, readStart } from "./local-files.ts";
import { applyEdits, findComments } from "./mentions.ts";
import { FRESH_FOLDER, passOn, UNKNOWN } from "./printed.ts";
import type { Feed, Language, Reading } from "./reading.ts";
import { isKnownProgram } from "./risks.ts";
import { createScope, forkScope, setArguments, setFolder, setVariable } from "./scope.ts";
import { type Source, visitCommand, visitHeader, visitRedirections } from "./visit-command.ts";
import { nameProgram } from "./words.ts";

const inSubshell = (context: Context): Context => ({ ...context, scope: forkScope(context.scope) });

/** Reads code that may or may not run. If it changes the folder, the folder is unknown afterwards. */
function visitBranch(node: SyntaxNode | undefined, context: Context, source: Source): Feed[] {
  const { folder } = context.scope;
  const printed = node ? visit(node, { ...context, isBranch: true }, source) : [];
  if (context.scope.folder !== folder) setFolder(context.scope, null);
  return printed.length > 0 ? passOn(printed) : [];
}

function visitStatement(node: SyntaxNode & { type: "Statement" }, context: Context, source: Source): Feed[] {
  const { scope } = context;
  const before = scope.folder;
  const printed = visit(node.command, node.background ? inSubshell(context) : context, source);
  const { folder } = scope;
  // After `cd /tmp/gone; rm -rf *` the shell is still where it was, so that is no deletion in a temporary folder.
  const isChecked = node.command.type === "AndOr" && node.command.operators.includes("||");
  if (folder === before || folder === null || isChecked || !isTemporary(folder)) return printed;
  if (!folder.startsWith(FRESH_FOLDER) && !context.reader.made.has(folder) && !existsSync(folder))
    setFolder(scope, null);
  return printed;
}

/** Returns what the node prints. */
function visit(node: SyntaxNode, context: Context, source: Source): Feed[] {
  const each = (nodes: readonly SyntaxNode[]): Feed[] =>
    nodes
      .flatMap((child) => visit(child, context, source))
      .filter((feed, at, feeds) => feed !== UNKNOWN || feeds[at - 1] !== UNKNOWN);
  const branches = (...nodes: (SyntaxNode | undefined)[]): Feed[] =>
    nodes.flatMap((child) => visitBranch(child, context, source));
  const loop = (body: SyntaxNode): Feed[] => visitBranch(body, { ...context, isRepeated: true }, source);
  switch (node.type) {
    case "Script":
    case "CompoundList":
      return each(node.commands);
    case "Statement":
      return visitStatement(node, context, source);
    case "Command":
      return visitCommand(node, context, source, false);
    case "AndOr":
      return node.commands.flatMap((child, at) => {
        if (node.operators[at - 1] === "||") return branches(child);
        return visit(child, at === 0 ? context : { ...context, isBranch: true }, source);
      });
    case "Pipeline":
      if (node.commands.length === 1) return each(node.commands);
      return node.commands.reduce((feeds: Feed[], child, at) => {
        const inner = inSubshell(context);
        if (at > 0) inner.input = { feeds };
        if (at < node.commands.length - 1) Object.assign(inner, { isOutputUsed: true, isMessage: false });
        return child.type === "Command"
          ? visitCommand(child, inner, source, at > 0)
          : visit(child, inner, source);
      }, []);
    case "Redirected":
      return visit(node.command, visitRedirections(node, context, source), source);
    case "Subshell":
    case "Coproc":
      return visit(node.body, inSubshell(context), source);
    case "BraceGroup":
      return visit(node.body, context, source);
    case "If":
      return [...each([node.clause]), ...branches(node.then), ...each(node.elif), ...branches(node.else)];
    case "Elif":
      return branches(node.clause, node.then);
    case "While":
      return [...branches(node.clause), ...loop(node.body)];
    case "For":
    case "Select": {
      const values = visitHeader(node, node.body.pos, node.wordlist ?? [], context, source);
      setVariable(context.scope, node.name.value, values.length === 1 ? values[0] : undefined);
      return loop(node.body);
    }
    case "ArithmeticFor":
      visitHeader(node, node.body.pos, [node.initialize, node.test, node.update], context, source);
      return loop(node.body);
    case "Case":
      visitHeader(
        node,
        node.word.end,
        [node.word, ...node.items.flatMap(({ pattern }) => pattern)],
        context,
        source,
      );
      return node.items.flatMap(({ body }) => branches(body));
    case "TestCommand":
    case "ArithmeticCommand":
      visitHeader(node, node.end, [node.expression], context, source);
      return [];
    case "Function": {
      const name = nameProgram(node.name.value);
      if (/\$[@*]/.test(source.text.slice(node.pos, node.end))) context.reader.runners.add(name);
      const { folder } = context.scope;
      // It is read last, when the variables that it uses have been set.
      source.deferred.push(() => {
        const inner = {
          ...inSubshell(context),
          isOutputUsed: context.isOutputUsed || context.reader.captured.has(name),
        };
        setArguments(inner.scope, null);
        if (inner.scope.folder !== folder) setFolder(inner.scope, null);
        visit(node.body, inner, source);
      });
      return [];
    }
    default:
      return [];
  }
}

/** What cannot be parsed is cut at every mark that could end a command, and searched for programs that we know. */
function readRoughly(text: string, context: Context): void {
  const { reader, scope, file, startedBy } = context;
  reader.reading.scripts.push({ text, isParsed: false, folder: scope.folder, file, startedBy });
  const inner = { ...inSubshell(context), input: { feeds: [] } };
  for (const [piece] of text.matchAll(/[^\n;&|(){}`]+/g)) {
    const all = piece.match(/[^\s"']+/g) ?? [];
    const words = all.slice(
      Math.max(
        0,
        all.findIndex((word) => isKnownProgram(nameProgram(word))),
      ),
    );
    const typed = { text: piece.trim(), words, redirections: [], ownsInput: false, substituted: [] };
    if (words.length > 0) addCommand(typed, inner).command.searched = [piece, spell(words).join(" ")];
  }
}

function visitScript(script: ParsedScript, outer: string, context: Context): Outcome {
  spend(context, 0);
  const { commands, scripts } = context.reader.reading;
  const {
    file,
    startedBy,
    scope: { folder },
  } = context;
  const text = script.source ?? outer;
  const span = script.source === undefined ? script : { pos: 0, end: text.length };
  const source: Source = {
    text,
    edits: [],
    words: [],
    deferred: [],
    visitScript: (inner, within) => visitScript(inner, text, inSubshell(within)),
  };
  const count = commands.length;
  const printed = visit(script, context, source);
  for (const read of source.deferred) read();
  const typed = text.slice(span.pos, span.end);
  if (script.errors?.length) {
    readRoughly(typed, context);
    return { text: typed, isSimple: true, printed: [UNKNOWN] };
  }
  const edited = applyEdits(text, span, [...source.edits, ...findComments(text, span, source.words)]);
  scripts.push({ text: edited, isParsed: true, folder, file, startedBy });
  return { text: edited, isSimple: commands.length - count <= 1 && edited === typed, printed };
}

function readScript(text: string, context: Context, language: Language): Outcome {
  spend(context, text.length);
  // PowerShell is near enough to a POSIX shell to be read as one, until it has a path, a block or an escape.
  if (language === "powershell" && /[\\`{(]/.test(text)) {
    readRoughly(text.replace(/`\r?\n/g, " "), context);
    return { text, isSimple: true, printed: [UNKNOWN] };
  }
  const cleaned = text.replace(/^\ufeff/, "").replaceAll("\r\n", "\n");
  return visitScript({ ...parse(cleaned), source: cleaned }, "", context);
}

export interface ReadOptions {
  folder?: string | null;
  elsewhere?: string | null;
  language?: Language;
  /** The variables that the shell starts with. */
  env?: Env;
  /** Whether to follow it into the local files that it runs. */
  readsFiles?: boolean;
}

/** Reads a command line or script as a shell would. It runs nothing, and never refuses the text. */
export function readShell(text: string, options: ReadOptions = {}): Reading {
  const { folder = null, elsewhere = null, language = "shell", env, readsFiles = false } = options;
  const reading: Reading = { commands: [], scripts: [], files: [], unread: [], isWhole: true };
  const texts = new Map<string, string | null>();
  function write(path: string, added: string, appends: boolean): void {
    const old = appends && readsFiles ? (texts.get(path) ?? readStart(path, MAX_FILE_BYTES)?.text ?? "") : "";
    texts.set(path, old + added);
  }
  const reader: Reader = {
    reading,
    readsFiles,
    room: MAX_CHARACTERS,
    texts,
    runners: new Set(),
    captured: new Set(),
    made: new Set(),
    write,
    readScript,
  };
  const context: Context = {
    reader,
    scope: createScope(folder, env),
    file: null,
    startedBy: null,
    running: [],
    depth: 0,
    nesting: 0,
    elsewhere,
    wrappers: [],
    lead: "",
    shownAs: null,
    input: null,
    isOutputUsed: false,
    isMessage: false,
    isBranch: false,
    isBulk: false,
    isRepeated: false,
  };
  try {
    readScript(text, context, language);
  } catch (error) {
    // The parser overflows the stack on some deep nesting, before our own limit is reached.
    if (!(error instanceof PastLimit || error instanceof RangeError)) throw error;
    reading.isWhole = false;
    reading.scripts.push({ text, isParsed: false, folder, file: null, startedBy: null });
  }
  return reading;
}
