import type {
  Command as CommandNode,
  ParsedScript,
  Redirected,
  Redirection as RedirectionNode,
  SyntaxNode,
} from "unbash";
import { addCommand, isWriting, spell } from "./command.ts";
import type { Context, Outcome } from "./context.ts";
import { expandText, expandWord, findSubstitutions, type Substitute } from "./expand.ts";
import { applyEdits, type Edit, findMentions, type Span } from "./mentions.ts";
import { feedFile } from "./printed.ts";
import type { Feed, Redirection } from "./reading.ts";
import { unwrap } from "./wrappers.ts";

/** The text of one script, and what has been found in it so far. */
export interface Source {
  text: string;
  /** These take its mentions out. */
  edits: Edit[];
  /** Where a `#` starts no comment. */
  words: Span[];
  deferred: (() => void)[];
  visitScript(script: ParsedScript, context: Context): Outcome;
}

/** Gathers what is found in the words of one command. */
function createVisit(source: Source) {
  /** What is left out of the command's own text: its mentions, and scripts that are matched by themselves. */
  const blanks: Edit[] = [];
  const substituted: Feed[] = [];
  /** Each substitution, without its mentions. */
  const substitutions: string[] = [];
  function setAside({ pos, end }: Span, text: string): void {
    blanks.push({ pos, end, text: " " });
    source.edits.push({ pos, end, text });
  }
  const substitute: Substitute = (script, span, context) => {
    const outcome = source.visitScript(script, {
      ...context,
      isOutputUsed: !context.isMessage,
      shownAs: null,
    });
    if (!outcome.isSimple) setAside(span, `$(${outcome.text})`);
    substitutions.push(source.text[span.pos] === "`" ? `\`${outcome.text}\`` : `$(${outcome.text})`);
    for (const feed of outcome.printed) substituted.push(feed);
    return outcome;
  };
  return { blanks, substituted, substitutions, setAside, substitute };
}

function readRedirections(
  nodes: readonly RedirectionNode[],
  context: Context,
  source: Source,
  substitute: Substitute,
) {
  const redirections: Redirection[] = [];
  const documents: { span: Span; text: string }[] = [];
  let feeds: Feed[] | undefined;
  for (const node of nodes) {
    source.words.push(node);
    const word = node.type === "HereDoc" ? node.body : node.target;
    if (!word) continue;
    source.words.push(word);
    const text = expandText(word, context, substitute);
    if (node.type !== "Redirect") {
      documents.push({ span: word, text });
      (feeds ??= []).push({ text });
    } else {
      redirections.push({ operator: node.operator, target: text });
      if (node.operator === "<") (feeds ??= []).push(feedFile(context.scope, text));
    }
  }
  const isOutputUsed = context.isOutputUsed || context.scope.isRedirected || redirections.some(isWriting);
  const inner: Context = { ...context, isOutputUsed, input: feeds ? { feeds } : context.input };
  return { redirections, documents, inner };
}

/** The redirections of a group or a loop count as a command of their own. Returns the surroundings of its body. */
export function visitRedirections(node: Redirected, context: Context, source: Source): Context {
  const { substitute } = createVisit(source);
  const { redirections, documents, inner } = readRedirections(node.redirects, context, source, substitute);
  const text = source.text.slice(node.command.end, node.end).trim();
  const { command } = addCommand(
    { text, words: [], redirections, ownsInput: false, substituted: [] },
    context,
  );
  command.searched = [text, ...documents.map((document) => document.text)];
  return inner;
}

/** A test, or the head of a loop, counts as a command with no words. Returns the values of its words. */
export function visitHeader(
  { pos }: Span,
  end: number,
  nodes: readonly (SyntaxNode | undefined)[],
  context: Context,
  source: Source,
): string[] {
  const { blanks, substitute } = createVisit(source);
  const values = nodes.flatMap((node) => {
    if (node) source.words.push(node);
    if (node?.type === "Word") return expandWord(node, context, substitute);
    if (node) findSubstitutions(node, context, substitute);
    return [];
  });
  const text = source.text.slice(pos, end);
  const { command } = addCommand(
    { text, words: [], redirections: [], ownsInput: false, substituted: [] },
    context,
  );
  command.searched = [applyEdits(source.text, { pos, end }, blanks)];
  return values;
}

/** Returns what the command prints. */
export function visitCommand(node: CommandNode, context: Context, source: Source, isPiped: boolean): Feed[] {
  const { blanks, substituted, substitutions, setAside, substitute } = createVisit(source);
  const assignments = node.prefix.filter((each) => each.type === "Assignment");
  const nodes = [...assignments, ...(node.name ? [node.name] : []), ...node.args];
  const plain = unwrap(nodes.map((each) => (each.type === "Word" ? each.value : each.text))).words;
  const isMessage = findMentions(plain, true)?.isMessage ?? false;
  const outside = { ...context, isMessage: false };
  const { redirections, documents, inner } = readRedirections(node.redirects, outside, source, substitute);
  const mentions = findMentions(plain, inner.isOutputUsed);
  const mentioned = new Set(mentions?.fromEnd.map((back) => nodes.length - back));

  const expanded = nodes.map((each, at) => {
    source.words.push(each);
    const [count, earlier] = [blanks.length, substitutions.length];
    const within = isMessage && mentioned.has(at) ? { ...context, isMessage } : outside;
    let values: string[];
    if (each.type === "Word") values = expandWord(each, within, substitute);
    else {
      const items = each.value.type === "Word" ? [each.value] : each.value.elements;
      const value = items.map((item) => expandText(item, within, substitute)).join(" ");
      values = [`${each.name}${each.append ? "+" : ""}=${value}`];
    }
    // A substitution runs even inside a mention.
    if (mentioned.has(at)) setAside(each, substitutions.slice(earlier).join(" "));
    return { span: each, values, isSearched: blanks.length === count };
  });

  const text = source.text.slice(node.pos, node.end);
  const words = expanded.flatMap(({ values }) => values);
  const ownsInput = isPiped || inner.input !== context.input;
  const { command, outcomes, printed } = addCommand(
    { text, words, redirections, ownsInput, substituted },
    inner,
  );

  /** Whether this text is a script that is matched by itself. */
  function isApart(span: Span, value: string): boolean {
    const outcome = outcomes.get(value);
    if (!outcome || outcome.isSimple) return false;
    // Where a variable was filled in, the text as typed is kept, since a pattern may name the variable.
    const typed = source.text.slice(span.pos, span.end);
    setAside(
      span,
      outcome.text === value || (/[$`]/.test(typed) && !typed.includes(value)) ? typed : outcome.text,
    );
    return true;
  }
  const isSpoken = isMessage || (context.isMessage && command.program === "cat" && !inner.isOutputUsed);
  const fed = documents.flatMap(({ span, text: body }) => {
    if (isSpoken) setAside(span, "");
    return isSpoken || isApart(span, body) ? [] : source.text.slice(span.pos, span.end);
  });
  const searched = expanded.flatMap(({ span, values, isSearched }) =>
    isSearched && !isApart(span, values.join(" ")) ? values : [],
  );
  const { wrappers, words: own } = unwrap(searched);
  const code = command.code.flatMap((each) => (each.file === command.file ? each.text : []));
  command.speaker = mentions?.speaker ?? null;
  const forms = [
    [applyEdits(source.text, node, blanks), ...fed],
    [...context.wrappers, ...searched, ...code],
    [...context.wrappers, ...wrappers, ...spell(own)],
  ];
  command.searched = [...new Set(forms.map((pieces) => pieces.join(" ")))];
  return printed;
}
