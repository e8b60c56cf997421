import { basename } from "node:path";
import { looksRandom } from "../masking/literals.ts";
import type { Git } from "./git.ts";

const ENV_FILE = /^\.env(?:rc|[._-].*)?$|\.env$|(?:^|[._-])env\.sh$/i;
const KEY_FILE =
  /\.(?:pem|key|p12|pfx|jks|keystore|kdbx|ppk|tfvars|tfstate)(?:\.(?:json|backup))?$|^id_(?:rsa|dsa|ecdsa|ed25519)|^[._](?:netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|my\.cnf)$|^kubeconfig|^service[-_]?account.*\.json$/i;
const SECRETS_FILE =
  /^\.?(?:[\w-]*\.)?(?:secrets?|credentials?|passwords?)(?:\.[\w-]+)?(?:\.(?:sh|json|ya?ml|toml|ini|txt))?$/i;
const SOURCE_CODE = /\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|md|sql)$/i;

export const isEnvFile = (path: string): boolean => ENV_FILE.test(basename(path));

/** Whether a file's name says that it holds secrets. Masking finds most secrets, and these may hold any. */
export function isSecretFile(path: string): boolean {
  const name = basename(path);
  return isEnvFile(name) || KEY_FILE.test(name) || (SECRETS_FILE.test(name) && !SOURCE_CODE.test(name));
}

/** Those of the paths that git stores through a filter, which may encrypt them. All of them, if git cannot say. */
export async function findEncrypted(git: Pick<Git, "run">, paths: string[]): Promise<Set<string>> {
  const input = paths.map((path) => `${path}\0`).join("");
  const { ok, text } = await git.run(["check-attr", "-z", "--stdin", "filter"], { input });
  const found = text.split("\0");
  return new Set(
    paths.filter((_, at) => !ok || !/^(?:unspecified|unset|lfs)$/.test(found[3 * at + 2] ?? "")),
  );
}

const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([A-Za-z_]\w*)[ \t]*=[ \t]*(?:"((?:[^"\\]|\\[^])*)"|'([^']*)'|(\S*))/gm;
const SECRET_NAME = /pass|pwd|secret|token|key|credential|salt|auth|private|cert/i;
const PLACE_NAME =
  /(?:host|hostname|server|endpoint|addr|address|domain|dir|directory|folder|path|file|root|home)s?$/i;

/** A URL with no user, password or query. A web address loses its path too, which may be the secret of a webhook. */
export function reduceUrl(url: string, keepsPath = !/^(?:http|ws)/i.test(url)): string | null {
  const [, scheme, rest = ""] = /^([a-z][\w+:.-]{0,30}:\/\/)(.*)/is.exec(url) ?? [];
  if (scheme === undefined) return null;
  // An `@` after a `?` may end a password that holds a `?`, or lie in a query, so neither side is safe to show.
  if (/[?;].*@/s.test(rest.slice(0, 2000))) return scheme;
  const [, host = "", path = ""] =
    /^([\w.:,[\]${}-]*)(\/[\w./-]*)?/.exec(rest.slice(rest.lastIndexOf("@") + 1)) ?? [];
  return `${scheme}${host}${keepsPath ? path : ""}`;
}

function findPlace(name: string, value: string): string | null {
  // `KEY_FILE=./a.pem` and `AUTH_HOST=id.example.com` are places, and `PASSWORD_ROOT=swordfish` is not.
  const isSecret =
    SECRET_NAME.test(name) && !/host$/i.test(name) && !(PLACE_NAME.test(name) && /^[.~]?\//.test(value));
  const place = reduceUrl(value) ?? /(?:^|[\s;])(?:host|server)=([\w.-]+)/i.exec(value)?.[1];
  if (place || isSecret) return place ?? null;
  if (
    !/^[\w.:,/~${}-]{1,300}$/.test(value) ||
    value.split("/").some((piece) => piece.length > 15 && looksRandom(piece))
  )
    return null;
  const isPlace =
    PLACE_NAME.test(name) ||
    /^(?:file:|~|\.{1,2})?\/|^file:\.|^(?:[a-z\d-]+\.){2,}[a-z]{2,}(?::\d+)?$/.test(value);
  return isPlace ? value : null;
}

/** A line for each name that an environment file sets, and the host or path that it points to, if any. */
export const listVariables = (text: string): { line: string; place: string | null }[] =>
  Array.from(text.matchAll(ASSIGNMENT), ([, name = "", double, single, bare]) => {
    const value = double ?? single ?? bare ?? "";
    // The last line of a key that is not in quotes looks like an assignment.
    if (/^=*$/.test(value) && looksRandom(name)) return [];
    if (value === "") return { line: `${name} is empty`, place: null };
    const place = findPlace(name, value);
    return { line: place === null ? name : `${name} points to ${place}`, place };
  }).flat();

export const reduceEnvFile = (text: string): string =>
  listVariables(text)
    .map(({ line }) => line)
    .join("\n");

/** An assignment in a tool's output, after any line number, file name or diff's sign. */
const PRINTED = /^((?:[^\s:=]{1,200}:)?[ \t]{0,12}(?:\d+[\t:→|][ \t]?|[+-])?)((?:export )?[A-Za-z_]\w*=.*)/gm;

export const namesEnvFile = (text: string): boolean =>
  text.split(/[\s"'=;|&<>()]+/).some((word) => word.length < 1000 && isEnvFile(word));

/** For the output of a call that names an environment file, which it may have printed. */
export const reducePrinted = (text: string): string =>
  text.replace(PRINTED, (_, start: string, line: string) => start + reduceEnvFile(line));

export const REDUCED = "Only its names are shown, with the hosts and paths that they point to.";
