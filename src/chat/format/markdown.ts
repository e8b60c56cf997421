import type { Block, Message } from "./message.ts";

export const ZERO_WIDTH_SPACE = "\u200B";

/** What differs between one reader of Markdown and another. */
export interface Dialect {
  escape(text: string): string;
  /** Frames escaped prose. */
  quote(text: string): string;
  /** Frames code, which holds no fence. */
  code(text: string, language: string): string;
  /** For a code span, where a backslash escapes nothing. */
  defuse(text: string): string;
  mention(userId: string): string;
  link(label: string, url: string): string;
}

// Markup is not read inside an address, where a backslash would become part of the link. An
// underscore inside a word, as in NO_REPLY, is no markup.
const URL_OR_MARKUP = /(https?:\/\/[\w./?=&%#:~+-]+)|[\\`*~|[]|(?<![a-z\d])_|_(?![a-z\d])/gi;

export const escapeInline = (text: string): string =>
  text.replace(URL_OR_MARKUP, (mark, url?: string) => url ?? `\\${mark}`);

export const prefixLines = (prefix: string, text: string): string =>
  prefix + text.replaceAll("\n", `\n${prefix}`);

export const fenced = (text: string, language: string): string => `\`\`\`${language}\n${text}\n\`\`\``;

/** A quote's frame shows where it starts and ends, so blank lines at its edges would only be gaps. */
export const trimLines = (text: string): string => text.replace(/^\n+/, "").trimEnd();

export function renderMarkdown(message: Message, dialect: Dialect): string {
  const render = (block: Block): string => {
    switch (block.kind) {
      case "line":
        return dialect.escape(block.text);
      case "label":
        return `**${dialect.escape(block.text.trim())}**`;
      case "quote":
        return dialect.quote(dialect.escape(trimLines(block.text)));
      case "code":
        return dialect.code(
          trimLines(block.text).replace(/`(?=``)/g, `\`${ZERO_WIDTH_SPACE}`),
          block.language,
        );
      case "command":
        // A code span, unlike a block, is copied with one tap on a phone.
        return block.text.includes("`") ? dialect.escape(block.text) : `\`${dialect.defuse(block.text)}\``;
      case "link":
        return dialect.link(block.label, block.url);
      case "mention":
        return block.userIds.map(dialect.mention).join(" ");
    }
  };
  return [render({ kind: "label", text: message.title }), ...message.blocks.map(render)].join("\n");
}
