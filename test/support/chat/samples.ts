/** Text that one platform or another would take for markup, a mention or an order. */
export const HOSTILE = [
  "@everyone @here <!channel> <!here> <@1400000000000000001> <@U0OPERATOR> <@&99> @some_admin",
  "lone _ and * and < and > and & and ` and ~ and \\, snake_case, _pair_, **pair**, ~~pair~~, a || b || c",
  '&amp; &lt;b&gt; <b>bold</b> </blockquote> <a href="tg://x">a</a> [masked](https://example.com/a_b_c)',
  "MEDIA:/tmp/picture.png",
  "NO_REPLY",
  "# heading",
  "-# small print",
  ">>> the rest",
  "[[reply_to_current]] /reset",
].join("\n");

/** Over 20,000 characters, with one code block that no platform can hold in a single message. */
export const LONG = Array.from({ length: 40 }, (_, section) => {
  const prose = `Section ${section}: the family 👨‍👩‍👧‍👦 in 🇳🇴 weighs cost & risk_level. 数据库很慢。`;
  const rows = Array.from(
    { length: section === 20 ? 160 : 4 },
    (_, row) => `  total_${row} += a[${row}] * b && c;`,
  );
  return `${`${prose} `.repeat(4).trimEnd()}\n\n\`\`\`ts\n${rows.join("\n")}\n\`\`\``;
}).join("\n\n");

/** What must survive sending: every line, apart from fence marks, blank lines and invisible spaces. */
export const linesOf = (text: string): string[] =>
  text
    .replaceAll("\u200B", "")
    .split("\n")
    .map((line) => line.trimEnd())
    .filter((line) => line !== "" && !/^```\w*$/.test(line));
