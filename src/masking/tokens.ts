import type { SecretLintRuleContext, SecretLintSourceCode } from "@secretlint/types";
import { type Found, looksRandom } from "./literals.ts";

// Secrets that are known by their shape, wherever they stand.

/** Every token has such a run, so most commands and answers never load the detector. */
const COULD_HOLD_TOKEN = /[\w+/-]{20}/;

/**
 * The detector's rules that are not run. One lets a comment in the text switch the others off. The rest report a
 * whole URL, file or block, and with it the host that a command reaches, or any code that was put inside.
 */
const LEFT_OUT = new Set(["filter-comments", "basicauth", "database-connection-string", "gcp", "privatekey"]);

/** Runs secretlint's rules without its engine, whose profiler keeps every run in memory for good. */
async function detect(content: string): Promise<Found[]> {
  const { rules } = await import("@secretlint/secretlint-rule-preset-recommend");
  const found: Found[] = [];
  // The rules that are run read nothing else of a source. With no path, npm's would take it for a package.json.
  const source = { content, filePath: "text" } as SecretLintSourceCode;
  for (const rule of rules) {
    const maker = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
    if (LEFT_OUT.has(maker)) continue;
    const context: SecretLintRuleContext = {
      sharedOptions: {},
      createTranslator: () => (id, data) => ({ message: "", messageId: String(id), data }),
      ignore: () => undefined,
      report({ message, range }) {
        // The range can start at the secret's name, so the secret itself is looked for from there.
        const [value] = Object.values(message.data as Record<string, string>);
        const start = value ? content.indexOf(value, range[0]) : -1;
        if (value && start >= 0 && message.messageId !== "AWSAccountID" && !isSample(value))
          found.push({ start, end: start + value.length, kind: `${maker}-token` });
      },
    };
    await rule.create(context, { enableIDScanRule: true }).file?.(source);
  }
  return found;
}

/** Such as `xoxb-your-token`, in a manual. */
const isSample = (value: string): boolean => /^[a-z_-]+$/.test(value);

/** Shapes that the detector lacks: our own tokens, and those of services that a board is often set up with. */
const SHAPES = Object.entries({
  "bulletin-token": /bulletin_[0-9a-f]{12}_[\w-]{43}/,
  "api-key": /sk-[\w-]{24,}|xai-\w{40,}/,
  "google-key": /AIza[\w-]{35}|GOCSPX-[\w-]{28}/,
  "stripe-key": /[sr]k_(?:live|test)_\w{20,}/,
  "webhook-secret": /whsec_[\w+/=]{20,}/,
  "telegram-token": /(?:bot)?\d{8,10}:AA[\w-]{33}/,
  "discord-token": /[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}/,
  jwt: /eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}/,
}).map(([kind, { source }]) => ({
  kind,
  pattern: new RegExp(String.raw`(?<!\w|\w-)(?<!--)(?:${source})`, "g"),
}));

const findShapes = (text: string): Found[] =>
  SHAPES.flatMap(({ kind, pattern }) =>
    [...text.matchAll(pattern)]
      .filter(([value]) => looksRandom(value))
      .map(({ 0: value, index }) => ({ start: index, end: index + value.length, kind })),
  );

const KEY_BEGINS = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** What parts a key's lines in a file, a diff, JSON or a program's strings, and then the next line. */
const KEY_LINE =
  /(?:\\{1,2}[nr]|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}|[\s"',+#*>\\-]){1,200}([\w+/=]*)/y;
const FULL_LINE = 40;

/** Finds each line of a private key apart, so that a diff keeps its shape and nothing between the lines is hidden. */
function* findKeyLines(text: string): Generator<Found> {
  for (const { 0: header, index } of text.matchAll(KEY_BEGINS)) {
    KEY_LINE.lastIndex = index + header.length;
    let last: Found | undefined;
    let afterFull = false;
    for (let match = KEY_LINE.exec(text); match; match = KEY_LINE.exec(text)) {
      const [, line = ""] = match;
      const found = { start: KEY_LINE.lastIndex - line.length, end: KEY_LINE.lastIndex, kind: "private-key" };
      const isFull = line.length >= FULL_LINE && /[A-Z]/.test(line);
      // A short line is the key's last only if the key ends there, or a diff's next version of it starts.
      if (last && (isFull || line === "END" || line.startsWith("="))) yield last;
      if (line === "END" || line === "BEGIN" || !(isFull || afterFull)) break;
      last = !isFull && /[A-Z\d=]/.test(line) ? found : undefined;
      afterFull = isFull;
      if (isFull) yield found;
    }
  }
}

export async function findTokens(text: string): Promise<Found[]> {
  if (!COULD_HOLD_TOKEN.test(text)) return [];
  return [...findKeyLines(text), ...(await detect(text)), ...findShapes(text)];
}
