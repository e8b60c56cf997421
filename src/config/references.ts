import { join } from "node:path";
import { parseEnv } from "node:util";
import { invalidSettings, isRecord, readJson5, readText } from "./read-file.ts";

export type Lookup = (name: string) => string | undefined;

/** The files in which `${NAME}` is looked up after the environment, in order. */
export const referenceFiles = (home: string, stateDir: string): string[] => [
  join(stateDir, "secrets.json"),
  join(home, "secrets.json"),
  join(stateDir, ".env"),
];

function readValues(path: string): object {
  if (path.endsWith(".env")) return parseEnv(readText(path) ?? "");
  const values = readJson5(path) ?? {};
  if (!isRecord(values)) throw invalidSettings(path, 'it must hold an object, such as { "NAME": "value" }.');
  return values;
}

function valueIn(values: object, name: string): string | undefined {
  const value: unknown = Reflect.get(values, name);
  // A blank value counts as unset, so that it can never become an empty token.
  return typeof value === "string" && value.trim() !== "" ? value : undefined;
}

/** Reads a file only when a lookup needs it, since the files are shared with the host and may be unreadable. */
export function createLookup(env: NodeJS.ProcessEnv, files: readonly string[]): Lookup {
  const loaded = new Map<string, object>();
  return (name) => {
    let value = valueIn(env, name);
    for (const path of files) {
      if (value !== undefined) break;
      const values = loaded.get(path) ?? readValues(path);
      loaded.set(path, values);
      value = valueIn(values, name);
    }
    return value;
  };
}

/** Fills in each `${NAME}`, once: a value is not searched for more. `$${NAME}` stands for the text itself. */
export const fillReferences = (text: string, resolve: (name: string) => string): string =>
  text.replace(/\$(\$?)\{([A-Za-z_]\w*)\}/g, (whole, escaped: string, name: string) =>
    escaped ? whole.slice(1) : resolve(name),
  );
