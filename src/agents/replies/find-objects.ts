import { type Scanned, scanJson } from "./scan-json.ts";

/** How many times JSON may have been wrapped as text in other JSON. Each costs one more pass. */
const MAX_WRAPPINGS = 4;
const THINKING = /^(?:thinking|thoughts?|reasoning(?:_?content)?)$/i;

const textAt = ({ entries }: Scanned, name: string): string | undefined =>
  entries.find(({ key }) => key === name)?.text;

export function isValidJson({ source }: Scanned): boolean {
  try {
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

/** The envelope in which a model's command line gives its final text. */
const isFinalResult = (node: Scanned): boolean =>
  node.alone &&
  textAt(node, "type") === "result" &&
  textAt(node, "is_error") !== "true" &&
  (textAt(node, "subtype") ?? "success") === "success" &&
  node.entries.filter(({ key }) => key === "result").length === 1 &&
  isValidJson(node);

/** Every object in `output`, in order, also within other JSON and its strings, but not within one that `isWhole`. */
export function findObjects(output: string, isWhole: (node: Scanned) => boolean): Scanned[] {
  const found: Scanned[] = [];
  const left = scanJson(output)
    .map((node) => ({ node, wrappings: 0 }))
    .toReversed();
  for (let next = left.pop(); next; next = left.pop()) {
    const { node, wrappings } = next;
    found.push(node);
    if (isWhole(node)) continue;
    const inner = node.children.map(({ key, child }) => ({ key, node: child, wrappings }));
    const isFinal = isFinalResult(node);
    for (const { key, text, isString } of wrappings < MAX_WRAPPINGS ? node.entries : []) {
      for (const child of isString ? scanJson(text) : []) {
        child.alone &&= isFinal && key === "result";
        inner.push({ key, node: child, wrappings: wrappings + 1 });
      }
    }
    const thinks = THINKING.test(textAt(node, "type") ?? "");
    for (const each of inner.toReversed()) {
      if (thinks || THINKING.test(each.key)) each.node.draft = "yes";
      else if (node.draft !== "no" && each.node.draft !== "yes") each.node.draft = node.draft;
      left.push(each);
    }
  }
  return found;
}
