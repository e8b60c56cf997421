import { forEachChild, type ParsedScript, type SyntaxNode, type Word, type WordPart } from "unbash";
import { type Context, type Outcome, spend } from "./context.ts";
import type { Span } from "./mentions.ts";
import { joinFeeds } from "./printed.ts";
import { isSet, lookUp } from "./scope.ts";

/** Reads the script of a substitution, which lies at `span`. */
export type Substitute = (script: ParsedScript, span: Span, context: Context) => Outcome;

const deeper = (context: Context): Context => ({ ...context, nesting: context.nesting + 1 });

/** Reads the substitutions in something whose value is of no interest. */
export function findSubstitutions(node: SyntaxNode, context: Context, substitute: Substitute): void {
  spend(context, 0);
  const isNesting = node.type === "ParameterExpansion" || node.type === "ArithmeticExpansion";
  forEachChild(node, (child) => {
    if (child.type === "Script") substitute(child, node, deeper(context));
    else findSubstitutions(child, isNesting ? deeper(context) : context, substitute);
  });
}

function findValue(part: WordPart, context: Context, substitute: Substitute): string | undefined {
  const { scope } = context;
  if (part.type === "SimpleExpansion") return lookUp(scope, part.text.slice(1));
  if (part.type === "CommandExpansion" && part.script) {
    const text = joinFeeds(substitute(part.script, part, deeper(context)).printed);
    return text?.trimEnd() || undefined;
  }
  if (part.type === "ParameterExpansion" && !part.prefix && /^[0@*]?$/.test(part.index?.text ?? "")) {
    const { parameter, operation } = part;
    const value = lookUp(scope, parameter);
    if (!operation) return value;
    if (operation.type === "Default" && !operation.operator.endsWith("+")) {
      const fallback = expandText(operation.operand, deeper(context), substitute);
      const isEmpty = value === "" || !isSet(scope, parameter);
      return value || (isEmpty && !operation.operator.endsWith("?") ? fallback : `$${parameter}`);
    }
  }
  findSubstitutions(part, context, substitute);
  return undefined;
}

function expandPart(part: WordPart, context: Context, substitute: Substitute): string {
  if (part.type === "DoubleQuoted" || part.type === "LocaleString")
    return part.parts.map((each) => expandPart(each, context, substitute)).join("");
  if ("value" in part && !("parts" in part && part.parts)) return part.value;
  const value = findValue(part, context, substitute);
  spend(context, value?.length ?? 0);
  return value ?? part.text;
}

/** A word or here-document, with what is known of its variables and substitutions filled in. */
export function expandText(
  word: Pick<Word, "text" | "parts"> & { value?: string },
  context: Context,
  substitute: Substitute,
): string {
  spend(context, 0);
  const text =
    word.parts?.map((part) => expandPart(part, context, substitute)).join("") ?? word.value ?? word.text;
  return /^~(?:\/|$)/.test(word.text) ? (lookUp(context.scope, "HOME") ?? "~") + text.slice(1) : text;
}

/** A variable with no quotes round it gives a word for each of its own, and so do `"$@"` and `"${list[@]}"`. */
export function expandWord(word: Word, context: Context, substitute: Substitute): string[] {
  const text = expandText(word, context, substitute);
  const isSplit = /^(?:\$[^'"]|`|"\$(?:@|\{(?:@|\w+\[@\])\})"$)/.test(word.text) && text !== word.value;
  return isSplit ? (text.match(/\S+/g) ?? []) : [text];
}
