import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { expandStars, MAX_FILE_BYTES, readStart } from "../../shell/local-files.ts";
import type { Command, Reading } from "../../shell/reading.ts";
import { moveTo } from "../../shell/scope.ts";
import { listFlagValues, listValues, readOptions, wordSet } from "../../shell/words.ts";
import { listSome, showName } from "./findings.ts";

const MOST_INPUTS = 200;
const MOST_LISTED = 30;
const FILE_FLAGS = wordSet("-f --filename --values");

/** Where a tool for infrastructure is aimed, and the files that say what it does there. */
interface Aim {
  lines: string[];
  inputs: string[];
}

const readText = (path: string): string => readStart(path, MAX_FILE_BYTES)?.text ?? "";

function describeTerraform({ words }: Command, start: string): Aim {
  const valuesOf = (flag: string): string[] =>
    words.flatMap((word) => (word.startsWith(flag) ? word.slice(flag.length) : []));
  const folder = moveTo(start, valuesOf("-chdir=")[0] ?? ".");
  if (folder === null) return { lines: [], inputs: [] };
  const workspace = readStart(join(folder, ".terraform", "environment"), 200)?.text.trim();
  // An operand may be a saved plan.
  const named = [...valuesOf("-var-file="), ...words.slice(1).filter((word) => !word.startsWith("-"))];
  return {
    lines: workspace ? [`The workspace last selected in this folder is ${showName(workspace)}.`] : [],
    inputs: [...named, "*.tf", "terraform.tfvars", "*.auto.tfvars"].flatMap((name) => {
      const path = moveTo(folder, name);
      return path === null ? [] : expandStars(path);
    }),
  };
}

/** Only the context's name is read from a kubeconfig, since the rest holds keys. */
function describeContext({ words, order }: Command, folder: string, { commands }: Reading): string[] {
  if (words.some((word) => /^--(?:kube-)?context(?:=|$)/.test(word))) return [];
  const isSwitched = commands
    .slice(0, order + 1)
    .some(
      (each) =>
        each.program === "kubectx" ||
        [...each.wrappers, ...each.words].some((word) =>
          /^(?:use-context|get-credentials|update-kubeconfig)$|^KUBECONFIG=/.test(word),
        ),
    );
  const named = listFlagValues(words, "kubeconfig");
  if (isSwitched && named.length === 0) return ["The call itself chooses the Kubernetes context."];
  const usual = (process.env.KUBECONFIG || join(homedir(), ".kube", "config")).split(delimiter);
  for (const path of (named.length > 0 ? named : usual).flatMap((name) => moveTo(folder, name) ?? [])) {
    const context = /^[ \t]{0,8}"?current-context"?:[ \t]*["']?([^\s"',]+)/m.exec(readText(path))?.[1];
    if (context) return [`The current Kubernetes context in ${showName(path)} is ${showName(context)}.`];
  }
  return ["No current Kubernetes context was found."];
}

/** Each object's kind, name and namespace. The rest may be a secret's data. */
function listObjects(path: string): string[] {
  return readText(path)
    .split(/^---.*/m)
    .flatMap((text) => {
      const kind = /^kind:[ \t]*["']?(\w+)/m.exec(text)?.[1];
      const metadata = /^metadata:.*(?:\n[ \t].*)*/m.exec(text)?.[0] ?? "";
      const indent = /\n([ \t]+)/.exec(metadata)?.[1] ?? " ";
      const [name, namespace] = ["name", "namespace"].map(
        (key) => new RegExp(`(?:\\n${indent}|[{,] ?)${key}:[ \\t]*["']?([\\w.:-]+)`).exec(metadata)?.[1],
      );
      return kind ? [kind, name, namespace && `in ${namespace}`].filter(Boolean).join(" ") : [];
    });
}

function describeKubernetes(command: Command, folder: string, reading: Reading): Aim {
  const inputs = listValues(readOptions(command.words.slice(1), FILE_FLAGS), [...FILE_FLAGS].join(" "))
    .flatMap((name) => moveTo(folder, name) ?? [])
    .flatMap((path) => [path, ...expandStars(join(path, "*.y*ml"))])
    .slice(0, MOST_INPUTS);
  const objects = inputs.flatMap(listObjects);
  return {
    lines: [
      ...describeContext(command, folder, reading),
      ...(objects.length > 0 ? ["The files that it names hold:", ...listSome(objects, MOST_LISTED)] : []),
    ],
    inputs,
  };
}

/** Empty for any other program. */
export function describeInfra(command: Command, folder: string, reading: Reading): Aim {
  if (/^(?:terraform|tofu)$/.test(command.program)) return describeTerraform(command, folder);
  if (/^(?:kubectl|oc|helm)$/.test(command.program)) return describeKubernetes(command, folder, reading);
  return { lines: [], inputs: [] };
}
