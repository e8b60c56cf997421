import { DURATION_RULE, parseDuration } from "./duration.ts";
import { COMMA } from "./groups.ts";
import { nearest } from "./nearest.ts";
import { type Place, quote, refuse, warnOfUnset } from "./place.ts";
import { fillReferences } from "./references.ts";

/** Turns one value of a settings file into its type, or refuses it. Numbers arrive as text. */
export type Reader<T> = (value: unknown, place: Place) => T;

export const isBlank = (value: unknown): boolean => typeof value === "string" && value.trim() === "";

function shown(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return "a list";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

// Shows the value as typed, never what a `${NAME}` in it stood for.
const expected = (what: string, value: unknown, place: Place) =>
  refuse(place, `found ${shown(value)}. Give ${what}.`);

const unsetAdvice = (name: string): string =>
  `\${${name}} is not set. Set ${name} in the environment, or in secrets.json or .env in OpenClaw's state folder`;

function fill(value: unknown, place: Place, onUnset: (name: string) => string): string {
  if (typeof value !== "string") throw expected("text in quotes", value, place);
  return fillReferences(value, (name) => {
    const found = place.reading.lookup(name);
    if (found === undefined) return onUnset(name);
    if (/token|secret|passw|key/i.test(name)) place.reading.secrets.add(found.trim());
    return found;
  });
}

/** Text with its references filled in. An unset one is refused, since no default could be what was meant. */
const exactText: Reader<string> = (value, place) =>
  fill(value, place, (name) => {
    throw refuse(place, `${unsetAdvice(name)}. To keep the text as it is, write $\${${name}}.`);
  });

export const text: Reader<string> = (value, place) => exactText(value, place).trim();

/** A process that lacks a credential can still use the board, so an unset one is a warning and null. */
export const credential: Reader<string | null> = (value, place) => {
  const unset: string[] = [];
  const secret = fill(value, place, (name) => {
    unset.push(name);
    return "";
  }).trim();
  for (const name of unset)
    warnOfUnset(place, `${unsetAdvice(name)}. Until then this process goes without it.`);
  if (unset.length > 0) return null;
  place.reading.secrets.add(secret);
  return secret;
};

/** An id on a chat platform, which may be typed as a bare number. */
export const chatId: Reader<string> = (value, place) => {
  const id = text(value, place);
  if (/^-?\d[.,]?\d*e\+?\d+$/i.test(id)) {
    throw expected("the id with all its digits, in quotes: this one has been rounded", value, place);
  }
  return id;
};

/** A list, or one text with commas between the items. */
export const listOf =
  (item: Reader<string>): Reader<string[]> =>
  (value, place) => {
    const entries: unknown[] = Array.isArray(value) ? value : [value];
    return entries
      .flatMap((entry) => {
        if (typeof entry !== "string") throw expected('a list of names, such as ["a", "b"]', entry, place);
        return item(entry, place).split(COMMA);
      })
      .map((name) => name.trim())
      .filter((name) => name !== "");
  };

const scalar =
  <T>(what: string, parse: (text: string) => T | null): Reader<T> =>
  (value, place) => {
    const typed = typeof value === "boolean" ? String(value) : value;
    const parsed = typeof typed === "string" ? parse(text(typed, place).toLowerCase()) : null;
    if (parsed === null) throw expected(what, value, place);
    return parsed;
  };

export const flag = scalar("true or false", (word) => {
  if (["true", "yes", "on", "1"].includes(word)) return true;
  return ["false", "no", "off", "0"].includes(word) ? false : null;
});

export const count = (least: number): Reader<number> =>
  scalar(`a whole number from ${least}, with no separators`, (word) =>
    /^\+?\d{1,15}(\.0)?$/.test(word) && Number(word) >= least ? Number(word) : null,
  );

export const share = scalar("a number from 0 to 1 with a decimal point, such as 0.3", (word) => {
  const number = word.endsWith("%") ? Number(`${word.slice(0, -1).trim()}e-2`) : Number(word);
  return number >= 0 && number <= 1 ? number : null;
});

export const dollars = (what: string): Reader<number> =>
  scalar(what, (word) => (/^\$?(\d{1,9}|\d{0,9}\.\d+)$/.test(word) ? Number(word.replace("$", "")) : null));

export const duration = scalar(DURATION_RULE, parseDuration);

export const oneOf =
  <T extends string>(choices: readonly T[]): Reader<T> =>
  (value, place) => {
    const near = typeof value === "string" ? ` (the nearest is ${nearest(value, choices)[0]})` : "";
    const read = scalar(
      `one of ${choices.join(", ")}${near}`,
      (word) => choices.find((c) => c === word) ?? null,
    );
    return read(value, place);
  };

/** Checks an address without echoing it, and notes its password as a secret. */
export function checkUrl(address: string, schemes: readonly string[], place: Place): URL {
  const scheme = /^([a-z]+):\/\//i.exec(address)?.[1]?.toLowerCase() ?? "";
  // PostgreSQL allows `user@/database`, with the socket in the query; URL wants a host there.
  const parsable = address.replace("@/", "@localhost/");
  if (!schemes.includes(scheme) || !URL.canParse(parsable)) {
    const starts = schemes.map((name) => `${name}://`).join(" or ");
    throw refuse(
      place,
      `this is not a usable URL. Start it with ${starts}, and percent-encode any password.`,
    );
  }
  const url = new URL(parsable);
  const decoded = new URLSearchParams(`p=${url.password.replace(/[+&]/g, encodeURIComponent)}`).get("p");
  for (const secret of [url.password, decoded, url.searchParams.get("password")]) {
    if (secret) place.reading.secrets.add(secret);
  }
  return url;
}

export const url =
  (...schemes: string[]): Reader<string> =>
  (value, place) => {
    const address = text(value, place);
    checkUrl(address, schemes, place);
    return address;
  };

/** A program and its arguments. No shell splits them, so one text would be ambiguous. */
export const argv: Reader<string[]> = (value, place) => {
  const words = Array.isArray(value) ? value.map((word) => exactText(word, place)) : [];
  if (!words[0]?.trim()) {
    throw refuse(place, 'give the program and each argument as a list, such as ["node", "agent.js"].');
  }
  return words;
};
