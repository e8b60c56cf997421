import { writeBulletinPart } from "../../account/long-bulletin.ts";
import { writeShortListing } from "../../account/long-listing.ts";
import { fits, shorten, TOKEN_ROOM } from "../../account/budget.ts";
import { readArguments } from "../arguments/arguments.ts";
import type { Listing } from "./listings.ts";
import type { Result } from "../operation.ts";
import { list } from "../operations/list.ts";
import { wait } from "../operations/wait.ts";
import type { FullBulletin } from "../operations/results.ts";

/** What a model is given of a tool's result: its JSON if that fits a client's cap, and otherwise prose that does. */
export function writeForModel(name: string, args: unknown, result: Result): string {
  const json = JSON.stringify(result);
  if (fits(json)) return json;
  if (result.status === "error" || (name !== "list" && name !== "wait"))
    return shorten(result.message, TOKEN_ROOM - 10);
  const listing = result as Result & Listing;
  const { bulletinId, cursor }: { bulletinId?: string | undefined; cursor?: string | undefined } =
    name === "list" ? readArguments(list.fields, args) : readArguments(wait.fields, args);
  return bulletinId === undefined
    ? writeShortListing(listing)
    : writeBulletinPart(listing.message, listing.bulletins[0] as FullBulletin, cursor);
}
