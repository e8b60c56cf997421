import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { fields, key, NONE } from "./objects.ts";
import { inside, type Place, quote, refuse } from "./place.ts";
import { isRecord } from "./read-file.ts";
import { fillReferences } from "./references.ts";
import { isSecretName, looksLikeKey, type Price } from "./seats.ts";
import * as read from "./values.ts";

function refersToUnset(value: unknown, { reading }: Place): boolean {
  let isUnset = false;
  fillReferences(String(value), (name) => {
    isUnset ||= reading.lookup(name) === undefined;
    return "";
  });
  return isUnset;
}

/** Like a credential, it is null in a process that lacks its `${NAME}`. But it is no secret. */
const localText: read.Reader<string | null> = (value, place) =>
  (refersToUnset(value, place) ? read.credential : read.text)(value, place);

export const serverUrl: read.Reader<string | null> = (value, place) => {
  const address = localText(value, place);
  if (address === null) return null;
  const { username, password, search } = read.checkUrl(address, ["https", "http"], place);
  if (username || password || search)
    throw refuse(place, 'this URL cannot hold a user, a password or a query. Give the key as "apiKey".');
  return address;
};

/** A relative one starts at the mailroom. */
export const folder: read.Reader<string> = (value, place) => {
  const path = read
    .text(value, place)
    .replace(/^~(?=$|[\\/])/, () => place.reading.lookup("HOME") ?? homedir());
  return resolve(dirname(place.file), path);
};

export const variables: read.Reader<Record<string, string | null>> = (value, place) => {
  if (!isRecord(value)) throw refuse(place, 'this must be an object. Write it as { NAME: "value", … }.');
  const entries = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(
    entries.map(([name, each]) => {
      if (!/^[A-Za-z_]\w*$/.test(name))
        throw refuse(place, `${quote(name)} cannot be a variable. Use letters, digits and "_".`);
      const text = typeof each === "boolean" ? String(each) : each;
      const isSecret = isSecretName(name) && looksLikeKey(String(text));
      return [name, (isSecret ? read.credential : localText)(text, inside(place, name))];
    }),
  );
};

const dollars = read.dollars("US dollars for a million tokens, such as 1.25");
const priceFields = fields({ input: key(dollars, NONE, ""), output: key(dollars, NONE, "") });

export const price: read.Reader<Price> = (value, place) => {
  const { input, output } = priceFields(value, place);
  if (input !== undefined && output !== undefined) return { input, output };
  throw refuse(place, "give both prices, in US dollars for a million tokens: { input: 1.25, output: 10 }.");
};
