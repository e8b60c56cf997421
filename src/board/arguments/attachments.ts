import { formatNumber } from "../../account/phrases.ts";
import { BulletinError } from "../../common/errors.ts";
import type { Attachment } from "../../core/text-key.ts";
import { type Field, flag, invalid, line, text, tooLarge } from "./fields.ts";

export const MAX_ATTACHED = 300_000;
export const MAX_ABOUT = 1000;
const MAX_ATTACHMENTS = 50;
const MOST_NAMED = 5;
const SHAPE = 'a list, such as [{"name": "plan.md", "text": "…"}]';

const nameField = line("Its file name.");
const aboutField = line("One line on what it is.", MAX_ABOUT);
const contextField = flag("Whether it only goes with the others.");
const textField = text("Its whole text.", Infinity);

const refuseBinary = (names: string[], remedy: string): BulletinError =>
  new BulletinError(
    "invalid_argument",
    `Only UTF-8 text can be attached, and ${names.map((name) => JSON.stringify(name)).join(", ")} ` +
      `${names.length > 1 ? "are" : "is"} binary or in another encoding. ${remedy}`,
  );

/** Refuses more than the limit, and names the largest parts, since nothing is ever cut to fit. */
export function checkAttachedSize(parts: Attachment[], remedy: string): void {
  if (parts.reduce((sum, part) => sum + part.text.length, 0) <= MAX_ATTACHED) return;
  const sizes = parts.map((part) => ({
    name: part.name,
    size: part.text.replace(/[\u{10000}-\u{10ffff}]/gu, " ").length,
  }));
  const total = sizes.reduce((sum, { size }) => sum + size, 0);
  if (total <= MAX_ATTACHED) return;
  const largest = sizes
    .toSorted((a, b) => b.size - a.size)
    .slice(0, MOST_NAMED)
    .map(({ name, size }) => `${JSON.stringify(name)} (${formatNumber(size)})`);
  throw new BulletinError(
    "limit_exceeded",
    `Attachments may total ${formatNumber(MAX_ATTACHED)} characters, and these have ${formatNumber(total)}. ` +
      `Nothing is cut to fit. The largest: ${largest.join(", ")}. ${remedy}`,
  );
}

/** Some models send a list as JSON text, or one item without the list. */
function readItems(value: unknown, argument: string): unknown[] {
  try {
    return [typeof value === "string" ? (JSON.parse(value) as unknown) : value].flat();
  } catch {
    throw invalid(argument, SHAPE, value);
  }
}

function readItem(item: unknown, argument: string): Attachment[] {
  if (typeof item !== "object" || item === null) throw invalid(argument, SHAPE, item);
  const given: Partial<Record<keyof Attachment, unknown>> = item;
  // A model that fills in every argument sends one blank item.
  if (Object.values(given).every((value) => value === "" || value === null)) return [];
  const name = nameField.read(given.name ?? "", "An attachment's name");
  if (name === "" || /[\p{Cc}\u2028\u2029]/u.test(name))
    throw invalid("An attachment's name", "one line of text", name);
  if (typeof given.text === "string" && given.text.includes("\0"))
    throw refuseBinary([name], "Leave it out.");
  // These two are for programs such as `ask`, so the schema that models read leaves them out.
  const about = aboutField.read(given.about ?? "", `The "about" of ${JSON.stringify(name)}`);
  const context = contextField.read(given.context ?? false, `The "context" of ${JSON.stringify(name)}`);
  const whole = textField.read(given.text, `The text of ${JSON.stringify(name)}`);
  return [{ name, text: whole, ...(about && { about }), ...(context && { context }) }];
}

export const attachmentList = (description: string): Field<Attachment[], false> => ({
  input: "files",
  required: false,
  schema: {
    type: "array",
    items: {
      type: "object",
      properties: { name: nameField.schema, text: textField.schema },
      required: ["name", "text"],
    },
    description,
  },
  read(value, argument) {
    const items = readItems(value, argument);
    if (items.length > MAX_ATTACHMENTS) throw tooLarge(argument, MAX_ATTACHMENTS, " items");
    const attachments = items.flatMap((item) => readItem(item, argument));
    const names = attachments.map(({ name }) => name);
    const repeated = names.find((name, at) => names.indexOf(name) !== at);
    if (repeated !== undefined) {
      throw new BulletinError(
        "invalid_argument",
        `Two attachments are named ${JSON.stringify(repeated)}. Give each a name of its own.`,
      );
    }
    checkAttachedSize(attachments, "Leave some out, or ask about them separately.");
    return attachments;
  },
});

/** The text of a file as people save it, with or without a byte order mark and carriage returns. */
export function decodeAttachment(name: string, bytes: Uint8Array): Attachment {
  const refusal = refuseBinary([name], "Leave it out, or save it as UTF-8.");
  if (bytes.includes(0)) throw refusal;
  try {
    return { name, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n") };
  } catch {
    throw refusal;
  }
}

/** Four bytes a character and a byte order mark: a longer file is over the limit, and need not be read. */
export const MAX_ATTACHED_BYTES = 4 * MAX_ATTACHED + 3;

export const refuseLargeFile = (name: string): BulletinError =>
  new BulletinError(
    "limit_exceeded",
    `Attachments may total ${formatNumber(MAX_ATTACHED)} characters, and ${JSON.stringify(name)} alone has more. ` +
      `Nothing is cut to fit, so leave it out.`,
  );
