import { readFile, realpath } from "node:fs/promises";
import { join, sep } from "node:path";

/** The host's default for one workspace file in a prompt. */
const FILE_CHARS = 20_000;

const splitParagraphs = (text: string): string[] =>
  text
    .split(/\r\n?|\n/)
    .map((line) => line.trimEnd())
    .join("\n")
    .trim()
    .split(/\n{2,}/);

const headingDepth = (paragraph: string): number => /^(#{1,6}) .*$/.exec(paragraph)?.[1]?.length ?? 0;

/** Leaves out the paragraphs that are still the template's. A heading stays if anything under it does. */
export function removeTemplate(text: string, template: string): string {
  const given = new Set(splitParagraphs(template));
  const kept: string[] = [];
  let headings: string[] = [];
  for (const paragraph of splitParagraphs(text)) {
    const depth = headingDepth(paragraph);
    if (depth > 0) headings = headings.filter((heading) => headingDepth(heading) < depth);
    if (!given.has(paragraph)) kept.push(...headings.splice(0), paragraph);
    else if (depth > 0) headings.push(paragraph);
  }
  return kept.join("\n\n");
}

/** What the host first writes under this name in a workspace. Its plugin API does not offer that. */
async function readTemplate(name: string): Promise<string> {
  try {
    const folder = new URL("../docs/reference/templates/", import.meta.resolve("openclaw"));
    return await readFile(new URL(encodeURIComponent(name), folder), "utf8");
  } catch {
    return "";
  }
}

async function readOwnText(workspaceDir: string, name: string): Promise<string> {
  const path = await realpath(join(workspaceDir, name));
  // A sandboxed agent could otherwise link one of these to a file that only the gateway may read.
  if (!path.startsWith((await realpath(workspaceDir)) + sep)) throw new Error("It leaves the workspace.");
  const text = removeTemplate(await readFile(path, "utf8"), await readTemplate(name));
  return text.length > FILE_CHARS
    ? `${text.slice(0, FILE_CHARS)}\n[Cut short. The rest is in ${name}.]`
    : text;
}

/** The text that the agent or its owner wrote in each file. Never throws, and says which could not be read. */
export async function readWorkspaceFiles(workspaceDir: string, names: readonly string[]): Promise<string[]> {
  const texts = names.map((name) =>
    readOwnText(workspaceDir, name).catch(({ code }: NodeJS.ErrnoException) =>
      code === "ENOENT" ? "" : `[Your ${name} could not be read. Say so in your answer.]`,
    ),
  );
  return (await Promise.all(texts)).filter(Boolean);
}
