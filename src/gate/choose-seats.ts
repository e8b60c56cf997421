import { hostname } from "node:os";
import { inline, paragraphs } from "../account/phrases.ts";
import { loadKnownAgents } from "../board/access/agents.ts";
import { BulletinError, usageError } from "../common/errors.ts";
import { ASSISTANTS } from "../config/agent-kinds/assistant.ts";
import { MODEL_RULE, PROVIDERS } from "../config/agent-kinds/model.ts";
import { findMissingNeed, listPossibleSeats } from "../config/agent-needs.ts";
import { COMMA, expandNames, foldName } from "../config/groups.ts";
import { nearest } from "../config/nearest.ts";
import { nameSeat, readSeatWord } from "../config/seats.ts";
import { type Env, GROUPS_FILE, PANEL } from "../config/settings.ts";
import { listReaches } from "../store/workers.ts";
import type { Client } from "./client.ts";
import { addSeats } from "./own-seats.ts";

export interface Chosen {
  /** Agents and groups, as a post takes them. */
  subscribers: string[];
  /** Those that are in no settings file, as words. */
  seats: string[];
}

function explainNoPanel(env: Env): string {
  const possible = listPossibleSeats(env);
  const keys = Object.values(PROVIDERS).flatMap(({ needsKey, keyVariables }) =>
    needsKey ? keyVariables[0] : [],
  );
  const example = possible.map(({ word }) => word).join(",") || "ollama/MODEL";
  return paragraphs(
    `Nobody was asked: there is no --with, and no group named ${PANEL}.`,
    possible.length > 0
      ? ["Found here:", ...possible.map(({ word, because }) => `  ${word}, since ${because}`)].join("\n")
      : `No key or assistant was found. Set one of ${keys.join(", ")}, install one of ${ASSISTANTS.join(", ")}, or run Ollama.`,
    `Name the seats, with a model's name for any MODEL:\n  bulletin ask QUESTION --with ${example}`,
    `To keep them, run "bulletin init --panel SEATS", or add the group ${PANEL} to ${GROUPS_FILE}.`,
  );
}

function chooseOnServer(names: string[]): Chosen {
  const model = names.find((name) => /[/:]/.test(name));
  if (model === undefined) return { subscribers: names.length > 0 ? names : [PANEL], seats: [] };
  throw new BulletinError(
    "local_only",
    `BULLETIN_URL names a server, which wakes only the agents in its own settings. List ${inline(model)} there, or unset BULLETIN_URL.`,
  );
}

/** Reads `--with`. A name that the board knows wins over an assistant of that name. */
export async function chooseSeats({ board, remote, io }: Client, given: string[]): Promise<Chosen> {
  const names = given.flatMap((each) => each.split(COMMA)).flatMap((name) => name.trim() || []);
  if (remote) return chooseOnServer(names);
  const settings = board.settings();
  if (names.length === 0 && !settings.groups.has(PANEL)) throw usageError(explainNoPanel(io.env));
  const { all } = await board.store.read((tx) => loadKnownAgents(tx, board, settings));

  // A model's name keeps its letter case, which expanding a group would fold.
  const words = (names.length > 0 ? names : [PANEL]).flatMap((name) =>
    name === "*" || settings.groups.has(foldName(name)) ? expandNames([name], settings.groups, all) : name,
  );
  const seats = new Map<string, string>();
  const subscribers = words.map((word) => {
    if (all.has(foldName(word))) return foldName(word);
    const named = readSeatWord(word);
    if (named && !all.has(named.id)) {
      const [name, other] = [nameSeat(named.seat), seats.get(named.id)];
      if (other !== undefined && other !== name)
        throw usageError(
          `${inline(other)} and ${inline(name)} would both be the agent ${named.id}. List one under another name in the settings.`,
        );
      seats.set(named.id, name);
    }
    if (named) return named.id;
    const guesses = nearest(foldName(word), [...all, ...settings.groups.keys(), ...ASSISTANTS]);
    throw new BulletinError(
      "unknown_agent",
      `No agent, group or assistant is named ${inline(word)}. The nearest names are: ${guesses.join(", ")}. ` +
        `A model is written ${MODEL_RULE}.`,
    );
  });
  return { subscribers: [...new Set(subscribers)], seats: [...seats.values()] };
}

/** Refuses a roster that could not all be heard, before any of it is paid for. */
export async function checkSeats(
  client: Client,
  { subscribers, seats }: Chosen,
  outcome = "Nobody was asked.",
): Promise<void> {
  if (client.remote) return;
  const { board, io } = client;
  const { agents } = addSeats(board, seats, io.env).settings();
  const reaches = await board.store.read(listReaches);
  // A gateway or a server may hold a key that this process lacks.
  const isWokenElsewhere = (id: string): boolean =>
    reaches.some(
      ({ agents: ids, bulletinSeq, host = hostname() }) =>
        bulletinSeq === undefined && host === hostname() && ids.includes(id),
    );
  const problems = subscribers.flatMap((id) => {
    const agent = agents.get(id);
    const lack = agent && !isWokenElsewhere(id) && findMissingNeed(agent, io.env);
    return lack ? `${id} ${lack.problem}. ${lack.fix}` : [];
  });
  if (problems.length > 0) throw new BulletinError("seat_unavailable", [...problems, outcome].join("\n"));
}
