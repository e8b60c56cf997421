import { createHash, randomBytes } from "node:crypto";
import type { Actor } from "../core/bulletin.ts";
import { decodeActor, encodeActor } from "./actors.ts";
import type { Tx } from "./store.ts";

/** What a live token stands for. */
export interface Grant {
  id: string;
  actor: Actor;
}

export interface TokenRecord extends Grant {
  createdAtMs: number;
  expiresAtMs: number | null;
  state: "active" | "expired" | "revoked";
}

// A token is 256 random bits and cannot be guessed, so it needs no slow or salted hash.
const hashOf = (token: string): string => createHash("sha256").update(token).digest("hex");

/** Returns the token, which cannot be shown again: only its hash is stored. */
export async function createToken(
  { db, nowMs }: Tx,
  actor: Actor,
  lifeMs?: number,
): Promise<{ id: string; token: string }> {
  const id = randomBytes(6).toString("hex");
  const token = `bulletin_${id}_${randomBytes(32).toString("base64url")}`;
  const times = { created_at: nowMs, expires_at: lifeMs === undefined ? null : nowMs + lifeMs };
  await db
    .insertInto("tokens")
    .values({ id, hash: hashOf(token), actor: encodeActor(actor), ...times, revoked_at: null })
    .execute();
  return { id, token };
}

export async function findToken({ db, nowMs }: Tx, token: string): Promise<Grant | null> {
  const row = await db.selectFrom("tokens").selectAll().where("hash", "=", hashOf(token)).executeTakeFirst();
  const live = row && row.revoked_at === null && (row.expires_at ?? Infinity) > nowMs;
  return live ? { id: row.id, actor: decodeActor(row.actor) } : null;
}

export async function revokeToken({ db, nowMs }: Tx, id: string): Promise<void> {
  await db
    .updateTable("tokens")
    .set({ revoked_at: nowMs })
    .where("id", "=", id)
    .where("revoked_at", "is", null)
    .execute();
}

export async function listTokens({ db, nowMs }: Tx): Promise<TokenRecord[]> {
  const rows = await db.selectFrom("tokens").selectAll().orderBy("created_at").orderBy("id").execute();
  return rows.map((row) => {
    const unrevoked = (row.expires_at ?? Infinity) > nowMs ? "active" : "expired";
    return {
      id: row.id,
      actor: decodeActor(row.actor),
      createdAtMs: row.created_at,
      expiresAtMs: row.expires_at,
      state: row.revoked_at === null ? unrevoked : "revoked",
    };
  });
}
