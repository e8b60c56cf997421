import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  type JSONPath,
  modify,
  parseTree,
} from "jsonc-parser";
import { readBom, replaceFile } from "../../config/edit-file.ts";
import { invalidSettings, readText } from "../../config/read-file.ts";
import type { Env } from "../../config/settings.ts";
import { joinWords } from "../shell/words.ts";
import { listInstalledHooks, parseHostSettings } from "./host-settings.ts";
import { findHostFolder, HOOK_HOSTS, type HostName, LAUNCHER } from "./hosts.ts";
import { writeLauncher } from "./launcher.ts";

const TIMEOUT_MS = 600_000;
/** For a host with no `onFailure`, the shell blocks the call if Node cannot start, crashes or is killed. */
const OR_BLOCK =
  ' || { [ $? = 2 ] || echo "This call did not run, because the bulletin hook failed. Tell your user to run bulletin doctor." >&2; exit 2; }';

interface Choices {
  home: string;
  /** Is given the name that an earlier install set, or else the assistant's own. */
  nameAgent(usual: string): string;
  /** If it is left out, it stays as an earlier install set it. */
  timeoutMs: number | undefined;
}

function openSettings(name: HostName, env: Env) {
  const host = HOOK_HOSTS[name];
  const folder = findHostFolder(host, env);
  const file = join(folder, host.files[0]);
  const listHooks = (text: string) => listInstalledHooks(name, parseHostSettings(name, file, text));
  const refuseRepeatedKey = () =>
    invalidSettings(file, `"hooks" or "${host.event}" is given twice. Merge the two.`);
  return {
    host,
    file,
    launcher: join(folder, LAUNCHER),
    before: readText(file) ?? "",
    listHooks,
    refuseRepeatedKey,
  };
}

/** Writes the entry on one line, so that the file is still valid if a person deletes that line. */
function putEntry(
  text: string,
  path: JSONPath,
  entry: object,
  wrap = (inner: string): unknown => inner,
): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
  const mark = crypto.randomUUID();
  const marked = applyEdits(text, modify(text, path, wrap(mark), { formattingOptions }));
  return marked.replace(`"${mark}"`, () => JSON.stringify(entry, null, 1).replace(/\n */g, " "));
}

/** Adds the hook to the user's settings for that assistant, or brings the one that is there up to date. */
export function installHook(name: HostName, choices: Choices, env: Env) {
  const { host, file, launcher, before, listHooks, refuseRepeatedKey } = openSettings(name, env);
  const [earlier, ...others] = listHooks(before);
  if (others.length > 0)
    throw invalidSettings(
      file,
      "it has several bulletin hooks, and each would need its own approval. Keep one.",
    );

  const agentId = choices.nameAgent(earlier?.agentId ?? name);
  const seconds = Math.ceil((choices.timeoutMs ?? Math.max(earlier?.timeoutMs ?? 0, TIMEOUT_MS)) / 1000);
  const flags = ["--as", agentId, "--home", choices.home, "--timeout", `${seconds}s`];
  const entry = {
    ...earlier?.entry,
    type: "command",
    command: joinWords(["/bin/sh", launcher, "hook", name, ...flags]) + (host.hasOnFailure ? "" : OR_BLOCK),
    timeout: (seconds * 1000) / host.timeoutUnitMs,
    ...(host.hasOnFailure && { onFailure: "block" }),
  };
  let after = before;
  // With no matcher it sees every tool, so a new guard needs no new install. Codex trusts hooks by place, so none moves.
  if (!earlier)
    after = putEntry(before.trim() === "" ? "{}\n" : before, ["hooks", host.event, -1], entry, (inner) => ({
      hooks: [inner],
    }));
  else if (!isDeepStrictEqual(earlier.entry, entry))
    after = putEntry(before, ["hooks", host.event, earlier.group, "hooks", earlier.index], entry);
  if (!listHooks(after).some((hook) => hook.entry.command === entry.command)) throw refuseRepeatedKey();

  // The hook blocks every call while its mailroom is missing.
  mkdirSync(choices.home, { recursive: true, mode: 0o700 });
  const isNewLauncher = writeLauncher(launcher, name, file, env);
  const bom = readBom(file);
  const isEdited = after !== before || (bom !== "" && !host.allowsBom);
  if (isEdited) replaceFile(file, host.allowsBom ? bom + after : after);
  return { file, agentId, changed: isNewLauncher || isEdited };
}

function findNode(text: string, path: JSONPath) {
  const root = parseTree(text);
  return root && findNodeAtLocation(root, path);
}

/** Takes out a value, with its key, its comma and its line. The library's own removal takes nearby comments too. */
function cut(text: string, path: JSONPath): string {
  const node = findNode(text, path);
  const item = node?.parent?.type === "property" ? node.parent : node;
  if (!item) return text;
  const siblings = item.parent?.children ?? [];
  const end = item.offset + item.length;
  const endsLine = /^,?[ \t]*\r?\n/.test(text.slice(end));
  const start = endsLine ? text.slice(0, item.offset).trimEnd().length : item.offset;
  const edits = [{ offset: start, length: end - start, content: "" }];
  const beforeComma = item === siblings.at(-1) ? siblings.at(-2) : item;
  if (beforeComma) {
    const scanner = createScanner(text, true);
    scanner.setPosition(beforeComma.offset + beforeComma.length);
    scanner.scan();
    edits.push({ offset: scanner.getTokenOffset(), length: 1, content: "" });
  }
  return applyEdits(text, edits);
}

/** Takes out an object or a list that holds nothing, not even a comment. */
function cutIfEmpty(text: string, path: JSONPath): string {
  const node = findNode(text, path);
  return node && text.slice(node.offset + 1, node.offset + node.length - 1).trim() === ""
    ? cut(text, path)
    : text;
}

/** Removes our hooks from the user's settings for that assistant. `untrusted` counts others that lose Codex's trust by it. */
export function uninstallHook(name: HostName, env: Env) {
  const { host, file, launcher, before, listHooks, refuseRepeatedKey } = openSettings(name, env);
  let [text, untrusted] = [before, 0];
  const count = (path: JSONPath): number => findNode(text, path)?.children?.length ?? 0;
  const event = ["hooks", host.event];
  for (const { group, index } of listHooks(before).toReversed()) {
    const members = [...event, group, "hooks"];
    text = cut(text, [...members, index]);
    if (host.needsTrust) untrusted += count(members) - index;
    // An empty group keeps the later ones in the places where they are trusted.
    const holdsPlace = host.needsTrust && group < count(event) - 1;
    if (count(members) === 0 && !holdsPlace)
      text = cutIfEmpty(cutIfEmpty(cut(text, [...event, group]), event), ["hooks"]);
  }
  if (listHooks(text).length > 0) throw refuseRepeatedKey();
  if (text !== before) replaceFile(file, readBom(file) + text);
  rmSync(launcher, { force: true });
  return { file, changed: text !== before, untrusted };
}
