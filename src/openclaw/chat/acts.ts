import type { OperationName } from "../../board/call.ts";
import type { FlagKind } from "./words.ts";

export interface Act {
  usage: string;
  operation: OperationName;
  /** Whether it is about one bulletin, named first or known from the thread. */
  takesId?: true;
  fixed?: Record<string, string>;
  flags: Record<string, FlagKind>;
  /** The argument that the first free word is. */
  word?: string;
  /** The argument that the remaining free text is. */
  rest?: string;
}

const PAGING = { board: "word", limit: "word", cursor: "word" } as const;
const QUESTION = { topic: "text", body: "text", option: "texts" } as const;

const update = (action: string, usage: string, more: Partial<Act>): Act => ({
  usage,
  operation: "update",
  takesId: true,
  fixed: { action },
  flags: {},
  ...more,
});

export const ACTS: Readonly<Record<string, Act>> = {
  list: {
    usage: "[open|closed|all] [--board B]",
    operation: "list",
    word: "status",
    flags: { ...PAGING, status: "word", search: "text" },
  },
  search: { usage: "WORDS", operation: "list", rest: "search", flags: PAGING },
  show: { usage: "ID [--page N]", operation: "list", takesId: true, flags: { page: "word" } },
  post: {
    usage: "--topic TEXT --body TEXT --subscribers a,b [--protocol P] [--option A --option B]",
    operation: "post",
    flags: {
      ...QUESTION,
      subscribers: "text",
      protocol: "word",
      board: "word",
      urgent: "switch",
      id: "word",
      parent: "word",
      "round-timeout": "word",
      timeout: "word",
      "closed-notify": "word",
    },
  },
  rule: {
    usage: "ID approve|reject [--revision N] [--choice C] [--with-conditions] REASON",
    operation: "rule",
    takesId: true,
    word: "verdict",
    rest: "reason",
    flags: { reason: "text", revision: "word", choice: "word", "with-conditions": "switch" },
  },
  accept: update("accept", "ID [--revision N]", { flags: { revision: "word" } }),
  amend: update("amend", "ID [--topic TEXT] [--body TEXT] [--option A --option B]", {
    flags: { ...QUESTION, note: "text", revision: "word" },
  }),
  withdraw: update("withdraw", "ID [NOTE]", { rest: "note", flags: { note: "text" } }),
  fulfill: update("fulfill", "ID CONDITION NOTE", {
    word: "conditionId",
    rest: "note",
    flags: { note: "text" },
  }),
  subscribe: update("subscribe", "ID a,b", { rest: "subscribers" }),
  unsubscribe: { usage: "ID a,b", operation: "unsubscribe", takesId: true, rest: "subscribers", flags: {} },
  retry: { usage: "ID", operation: "retry", takesId: true, flags: {} },
  pause: { usage: "", operation: "pause", flags: {} },
  resume: { usage: "", operation: "resume", flags: {} },
  outbox: { usage: "", operation: "outbox", flags: {} },
  resend: { usage: "NUMBER|--all", operation: "resend", rest: "ids", flags: { all: "switch" } },
};

/** Other flags need no entry: an operation takes `round-timeout` for `roundTimeout`. */
export const ARGUMENT_NAMES: Readonly<Record<string, string>> = { option: "options", parent: "parentId" };
