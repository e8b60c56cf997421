import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { useMemo, useState } from "preact/hooks";

// Tokens become elements one by one. No HTML string is ever made, so there is nothing to sanitise.

const FOLD_CHARS = 4000;

function linkOf({ href, tokens, raw, text }: Tokens.Link): ComponentChildren {
  if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return raw;
  return (
    <>
      <a href={href} target="_blank" rel="noopener noreferrer">
        {elementsOf(tokens)}
      </a>
      {/* An agent chooses a link's words, so the reader is also told where it leads. */}
      {text !== href && <small> ({new URL(href).host})</small>}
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

function elementOf(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
      return null;
    case "paragraph":
      return <p>{elementsOf(token.tokens)}</p>;
    // Not a real heading, which could pass for one of the page's own.
    case "heading":
      return (
        <p>
          <strong>{elementsOf(token.tokens)}</strong>
        </p>
      );
    case "blockquote":
      return <blockquote>{elementsOf(token.tokens)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => <li key={index}>{elementsOf(item.tokens)}</li>);
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table":
      return isOverfull(token) ? <pre>{token.raw}</pre> : tableOf(token);
    case "code":
      return <pre>{token.text}</pre>;
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{elementsOf(token.tokens)}</strong>;
    case "em":
      return <em>{elementsOf(token.tokens)}</em>;
    // "~5 to ~10" must not lose its tildes.
    case "del":
      return token.raw.startsWith("~~") ? <s>{elementsOf(token.tokens)}</s> : token.raw;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return linkOf(token);
    case "escape":
      return token.text;
    case "text":
      return token.tokens ? elementsOf(token.tokens) : token.raw;
    default:
      return token.raw;
  }
}

const elementsOf = (tokens: Token[]): ComponentChildren =>
  tokens.map((token) => elementOf(token as MarkedToken));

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
