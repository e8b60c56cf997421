import { stringify } from "csv-stringify/sync";
import { byline, gist } from "../account/quotes.ts";
import { describeModels, describeMoves, describeTally } from "../account/record.ts";
import { writeOutcome } from "../account/outcome.ts";
import type { Recorded } from "./markdown.ts";

type Cell = string | number | boolean | null;

/** A spreadsheet's cell holds 32,767 characters. */
const OUTCOME_ROOM = 16_000;

const COLUMNS: Record<string, (bulletin: Recorded) => Cell> = {
  id: ({ id }) => id,
  topic: ({ topic }) => topic,
  board: ({ board }) => board,
  protocol: ({ protocol }) => protocol,
  status: ({ status }) => status,
  resolution: ({ resolution }) => resolution,
  approved: ({ approved }) => approved,
  choice: ({ choice }) => choice,
  createdBy: ({ createdBy }) => createdBy,
  createdAt: ({ createdAt }) => createdAt,
  closedAt: ({ closedAt }) => closedAt,
  durationMs: ({ record }) => record.durationMs,
  revision: ({ revision }) => revision,
  subscribers: ({ subscribers }) => subscribers.join(", "),
  silent: ({ silent }) => silent.join(", "),
  firstTally: ({ record }) => record.firstTally && describeTally(record.firstTally),
  finalTally: ({ record }) => record.finalTally && describeTally(record.finalTally),
  changedPosition: ({ record }) => describeMoves(record),
  standing: ({ standing, revision }) =>
    standing.map((answer) => `${byline(answer, revision)}\n${gist(answer)}`).join("\n\n"),
  conditions: ({ conditions }) =>
    conditions.map(({ id, status, text }) => `${id} (${status}): ${text}`).join("\n\n"),
  closingNote: ({ closedBy }) => closedBy && closedBy.note,
  wakes: ({ record }) => record.wakes,
  tokens: ({ record }) => record.tokens,
  models: ({ record }) => describeModels(record),
  body: ({ body }) => body,
  outcome: (bulletin) => writeOutcome(bulletin, OUTCOME_ROOM),
  notes: ({ notes }) => notes.map(({ by, text }) => `${by}: ${text}`).join("\n\n"),
  inputTokens: ({ usage }) => usage.inputTokens,
  outputTokens: ({ usage }) => usage.outputTokens,
  cost: ({ usage }) => usage.cost,
  wakesWithoutTokens: ({ unmetered }) => Math.max(unmetered.inputTokens, unmetered.outputTokens),
  wakesWithoutCost: ({ unmetered }) => unmetered.cost,
};

// The library's own guard looks only at the first character, and an importer may trim what comes before a sign.
const FORMULA = /^(?:[\t\r\n]|[\s\p{Cf}]*[=+\-@＝＋－＠])/u;

const rowOf = (cells: Cell[]): string =>
  stringify([cells], {
    record_delimiter: "windows",
    quoted_string: true,
    cast: { boolean: String, string: (text) => (FORMULA.test(text) ? `'${text}` : text) },
  });

/** Excel reads UTF-8 only after a byte order mark. */
export const CSV_HEADER = `\ufeff${Object.keys(COLUMNS).join(",")}\r\n`;

export const toCsvRow = (bulletin: Recorded): string =>
  rowOf(Object.values(COLUMNS).map((cell) => cell(bulletin)));
