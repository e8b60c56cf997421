import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";

const MOST_BYTES = 64_000;

/** The labels that say what an agent is, the most telling first. The last three are the host's own. */
const LABELS = ["description", "role", "purpose", "specialty", "theme", "creature", "vibe"];

/** `- **Role:** text`, with or without the dash and the stars. The text may be on the next lines. */
const FIELD = /^(?:[-*+] +)?[*_]{0,2}(\p{L}[\p{L} ]{0,20})[*_]{0,2}:[*_]{0,2}(?:\s|$)/u;
const RULE = /^-{3,}$/;

/** The host's template asks its questions in brackets, and gives its advice in italics. */
const isPlaceholder = (line: string): boolean => /^[*_`]*\(.*\)[*_`]*$|^([*_])[^*_].*\1$/.test(line);

/** What an IDENTITY.md says that its agent is: its labelled lines, or else its prose. Null for an unfilled template. */
export function describeIdentity(markdown: string): string | null {
  const lines = markdown.trim().split(/\r?\n/);
  const frontMatterEnd = lines[0] === "---" ? lines.indexOf("---", 1) : -1;
  const fields = new Map<string, string[]>();
  const prose: string[] = [];
  let open = prose;
  for (const line of lines.slice(frontMatterEnd + 1).map((each) => each.trim())) {
    // Below its rule, the template has only notes on itself.
    if (RULE.test(line) && fields.size > 0) break;
    const [marker = "", label] = FIELD.exec(line) ?? [];
    if (label) fields.set(label.trim().toLowerCase(), (open = []));
    const text = line.slice(marker.length).trim();
    if (line === "" || line.startsWith("#") || RULE.test(line)) open = prose;
    else if (text !== "" && !isPlaceholder(text)) open.push(text);
  }
  const labelled = LABELS.map((label) => fields.get(label)?.join(" ")).filter(Boolean);
  return labelled.join("; ") || prose.join(" ") || null;
}

export function readIdentity(workspace: string): string | null {
  const path = join(workspace, "IDENTITY.md");
  try {
    // An agent writes this file, and a link would let it publish another that it cannot read itself.
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MOST_BYTES ? describeIdentity(readFileSync(path, "utf8")) : null;
  } catch {
    // An agent that has no readable file has no description.
    return null;
  }
}
