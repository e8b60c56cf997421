import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

// Tokens become elements one by one. No HTML string is ever made, so there is nothing to sanitise.
// A mark is dropped only where it can be nothing but a mark: `3*400*12`, `__init__.py`, `> 5 ms` and `C:\*` are facts.

const FOLD_CHARS = 4000;

function linkOf({ href, title, tokens, raw, text }: Tokens.Link): ComponentChildren {
  // A title, or a reference such as `rows[0][1]`, would lose words.
  if (title || (raw.startsWith("[") && !raw.endsWith(")"))) return raw;
  if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return raw;
  return (
    <>
      <a href={href} target="_blank" rel="noopener noreferrer">
        {elementsOf(tokens)}
      </a>
      {/* An agent chooses a link's words, so the reader is also told where it leads. */}
      {raw.startsWith("[") && text !== href && <small> ({new URL(href).host})</small>}
    </>
  );
}

const tableOf = ({ header, rows }: Tokens.Table): ComponentChildren => (
  <div class="scroll" tabIndex={0} role="group" aria-label="Table">
    <table>
      <thead>
        <tr>
          {header.map((cell, column) => (
            <th key={column}>{elementsOf(cell.tokens)}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((cells, row) => (
          <tr key={row}>
            {cells.map((cell, column) => (
              <td key={column}>{elementsOf(cell.tokens)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  </div>
);

/** The lexer drops cells that a row has beyond its header's. */
const isOverfull = ({ raw, header }: Tokens.Table): boolean =>
  raw.split("\n").some(
    (line) =>
      line
        .trim()
        .replace(/\\.|^\||\|$/g, "")
        .split("|").length > header.length,
  );

/** Whole words between doubled marks, with space around them: not `2**8**2`, nor a glob. */
const isEmphasis = ({ raw }: Token, before = "", after = ""): boolean =>
  /^(\*\*|~~)[\p{L}\p{N}`]/u.test(raw) && /^$|\s$/.test(before.slice(-1)) && /^[.,:;!?]?(\s|$)/.test(after);

/** Each item keeps the number or sign that it was written with. */
const listItems = ({ items }: Tokens.List): ComponentChildren => (
  <ul>
    {items.map(({ raw, tokens }, index) => (
      <li key={index}>
        <span>{/\S+/.exec(raw)?.[0]}</span> <div>{elementsOf(tokens)}</div>
      </li>
    ))}
  </ul>
);

/** The lexer takes the indentation out of a block's text, and in code that is meaning. Its raw text still has it. */
const asWritten = ({ raw }: Token): ComponentChildren => <p>{elementsOf(Lexer.lexInline(raw.trimEnd()))}</p>;

const isIndented = ({ raw }: Tokens.List): boolean => /^(?:[ \t]|\S+(?:\t| [ \t]))/m.test(raw);

function elementOf(token: MarkedToken, before?: Token, after?: Token): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return asWritten(token);
    // A heading is not drawn as a real one, which could pass for one of the page's own.
    case "heading":
      return (
        <p>
          <strong>{token.raw.trimEnd()}</strong>
        </p>
      );
    case "blockquote":
      return <blockquote>{token.raw.trimEnd()}</blockquote>;
    case "list":
      return isIndented(token) ? asWritten(token) : listItems(token);
    case "table":
      return isOverfull(token) ? <pre>{token.raw}</pre> : tableOf(token);
    case "code":
      if (token.codeBlockStyle === "indented") return <p>{token.raw.trimEnd()}</p>;
      return (
        <pre>
          {token.lang && <small>{`${token.lang}\n`}</small>}
          {token.text}
        </pre>
      );
    case "hr":
      return <p class="muted">{token.raw.trimEnd()}</p>;
    case "strong":
    case "del": {
      if (!isEmphasis(token, before?.raw, after?.raw)) return token.raw;
      return token.type === "del" ? (
        <s>{elementsOf(token.tokens)}</s>
      ) : (
        <strong>{elementsOf(token.tokens)}</strong>
      );
    }
    case "codespan":
      return token.raw.includes("\n") ? token.raw : <code>{token.text}</code>;
    case "link":
      return linkOf(token);
    case "text":
      return token.tokens ? elementsOf(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

const elementsOf = (tokens: Token[]): ComponentChildren =>
  tokens.map((token, at) => elementOf(token as MarkedToken, tokens[at - 1], tokens[at + 1]));

function render(text: string): ComponentChildren {
  try {
    return elementsOf(new Lexer({ gfm: true }).lex(text));
  } catch {
    // Nested deeply enough to overflow the stack.
    return text;
  }
}

export function Markdown({ text }: { text: string }) {
  const [whole, setWhole] = useState(false);
  const shown = whole ? text : text.slice(0, FOLD_CHARS).toWellFormed();
  const elements = useMemo(() => render(shown), [shown]);
  return (
    <div class="prose" dir="auto">
      {elements}
      {shown.length < text.length && (
        <button class="link" type="button" onClick={() => setWhole(true)}>
          Show the other {(text.length - shown.length).toLocaleString()} characters
        </button>
      )}
    </div>
  );
}
