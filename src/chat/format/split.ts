import { characterBoundary, clip } from "../../common/clip.ts";
import { type Block, type Message, oneLine } from "./message.ts";

export interface Format {
  /** The longest text that `render` may return for one message, in UTF-16 code units. */
  limit: number;
  render(message: Message): string;
}

const TITLE_LIMIT = 440;
/** Telegram drops the formatting past a message's hundredth entity, and with it the quote's frame. */
const BLOCK_LIMIT = 40;
const OPENING_FENCE = /^(`{3,})([\w+#.-]{0,20})[ \t]*\n$/;
/** Best first: after a paragraph, a line, a sentence, a word. */
const BREAKS = [/\n\n/g, /\n/g, /[.!?] |[。！？]/g, / /g];

/** Separates a quote's fenced code from its prose. A fence that never closes is prose. */
function separateCode(text: string): Block[] {
  const blocks: Block[] = [];
  let gathered = "";
  let open: { fence: string; language: string; at: number; codeAt: number } | null = null;
  for (const row of text.split(/(?<=\n)/)) {
    if (open === null) {
      const [, fence, language = ""] = OPENING_FENCE.exec(row) ?? [];
      if (fence) open = { fence, language, at: gathered.length, codeAt: gathered.length + row.length };
    } else if (row.trimEnd() === open.fence) {
      blocks.push(
        { kind: "quote", text: gathered.slice(0, open.at) },
        { kind: "code", text: gathered.slice(open.codeAt), language: open.language },
      );
      [gathered, open] = ["", null];
      continue;
    }
    gathered += row;
  }
  return [...blocks, { kind: "quote", text: gathered }];
}

/** The length of the longest start of `text` that `fits`. */
function longestFit(text: string, limit: number, fits: (start: string) => boolean): number {
  let [low, high] = [0, Math.min(text.length, limit)];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(text.slice(0, middle))) low = middle;
    else high = middle - 1;
  }
  return low;
}

function sensibleCut(text: string, room: number): number {
  const start = text.slice(0, room);
  for (const pattern of BREAKS) {
    const last = [...start.matchAll(pattern)].at(-1);
    if (last && last.index >= room / 2) return last.index + last[0].length;
  }
  return characterBoundary(text, room);
}

const isBlank = (block: Block): boolean => "text" in block && block.text.trim() === "";

/** Cuts a message into numbered parts that each fit. Only fence marks and blank stretches are dropped. */
export function split(message: Message, format: Format): Message[] {
  const title = clip(oneLine(message.title), TITLE_LIMIT);
  const fits = (blocks: Block[]): boolean =>
    blocks.length <= BLOCK_LIMIT &&
    format.render({ title: `${title} (9999/9999)`, blocks }).length <= format.limit;
  // Checking the raw length first keeps a long text from being rendered whole for every part.
  const fitsAfter = (blocks: Block[], block: Block): boolean =>
    !("text" in block && block.text.length > format.limit) && fits([...blocks, block]);

  const parts: Block[][] = [];
  let part: Block[] = [];
  // A label at the end of a part moves to the next part, to stay with its text.
  const trailingLabel = (): Block[] => part.slice(-1).filter((block) => block.kind === "label");
  const startPart = (): void => {
    const carried = part.length > 1 ? trailingLabel() : [];
    if (part.length > 0) parts.push(part.slice(0, part.length - carried.length));
    part = carried;
  };

  const blocks = message.blocks.flatMap((b) => (b.kind === "quote" ? separateCode(b.text) : [b]));
  for (const whole of blocks) {
    let block = whole;
    while (!isBlank(block) && !fitsAfter(part, block)) {
      if (!("text" in block) || fitsAfter(trailingLabel(), block)) {
        if (part.length === 0) break;
        startPart();
        continue;
      }
      const rest = block;
      const room = longestFit(rest.text, format.limit, (text) => fits([...part, { ...rest, text }]));
      if (part.length > 0 && room < format.limit / 10) {
        startPart();
        continue;
      }
      const cut = Math.max(1, sensibleCut(rest.text, room));
      const head = { ...rest, text: rest.text.slice(0, cut) };
      if (!isBlank(head)) part.push(head);
      startPart();
      block = { ...rest, text: rest.text.slice(cut) };
    }
    if (!isBlank(block)) part.push(block);
  }
  if (part.length > 0 || parts.length === 0) parts.push(part);

  return parts.map((blocks, index) => ({
    title: parts.length > 1 ? `${title} (${index + 1}/${parts.length})` : title,
    blocks,
  }));
}
