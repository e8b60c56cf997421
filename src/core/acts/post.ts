import type { Actor, Bulletin, HeldCall } from "../bulletin.ts";
import { refuse, type Refused } from "../decision.ts";
import type { BulletinEvent } from "../events.ts";
import { requireValidOptions } from "../options.ts";
import { requireRosterSize } from "../permissions.ts";
import { MINUTE_MS, type Policy } from "../policy.ts";
import { type ProtocolName, protocolOf } from "../protocols/index.ts";
import { exactKeyOf, type Question } from "../question.ts";
import { type Attachment, type AttachmentLabel, digestOf } from "../text-key.ts";
import { withoutPoster } from "./roster.ts";

const MAX_AGENT_DEPTH = 3;

export interface Post extends Question<Attachment & AttachmentLabel> {
  id: string;
  poster: Actor;
  board: string;
  protocol: ProtocolName;
  /** With groups expanded. */
  subscribers: string[];
  required: string[];
  urgent: boolean;
  parentId: string | null;
  parentHidden: boolean;
  depth: number;
  policy: Policy;
  roundTimeoutMs: number | undefined;
  timeoutMs: number | undefined;
  closedNotify: string | null;
  heldCall?: HeldCall | undefined;
}

type Addressed = Pick<Post, "poster" | "board" | "subscribers" | "required"> & { protocol: string };

const rosterFor = ({ poster, subscribers, required }: Addressed): string[] =>
  withoutPoster(poster, [...subscribers, ...required]).toSorted();

/** Two posts with one key are the same post: they put the question with that exact key to the same agents. */
export const postKeyOf = (post: Addressed, exactKey: string): string =>
  digestOf(post.poster, post.board, post.protocol, rosterFor(post), exactKey);

function requireAgentBounds({ poster, depth, roundTimeoutMs, policy }: Post): Refused | null {
  if (poster.kind === "operator") return null;
  if (depth > MAX_AGENT_DEPTH) {
    return refuse(
      "too_deep",
      `Agents may nest bulletins ${MAX_AGENT_DEPTH} deep, and this one would be deeper. ` +
        `Answer with what you know, and name the open question in your answer.`,
    );
  }
  const { urgentRoundTimeoutMs: least, escalationTimeoutMs: most } = policy;
  if (roundTimeoutMs === undefined || (roundTimeoutMs >= least && roundTimeoutMs <= most)) return null;
  return refuse(
    "invalid_argument",
    `An agent's roundTimeout must be from ${least / MINUTE_MS} to ${most / MINUTE_MS} minutes. ` +
      `Choose one in that range, or leave it out.`,
  );
}

type Posted = Extract<BulletinEvent, { type: "posted" }>;

export function decidePost(post: Post, nowMs: number): { ok: true; posted: Posted } | Refused {
  const roster = rosterFor(post);
  const refused =
    requireRosterSize(roster.length) ?? requireValidOptions(post.options) ?? requireAgentBounds(post);
  if (refused) return refused;

  const { id, board, protocol, poster, urgent, parentId, depth, closedNotify, topic, body, options } = post;
  const labels = (post.attachments ?? []).map(({ text: _text, ...label }) => label);
  const digest = exactKeyOf(post);
  const { asksForAnswers } = protocolOf(post);
  const roundTimeoutMs =
    post.roundTimeoutMs ?? (urgent ? post.policy.urgentRoundTimeoutMs : post.policy.roundTimeoutMs);
  const bulletin: Bulletin = {
    id,
    board,
    protocol,
    poster,
    urgent,
    parentId,
    parentHidden: post.parentHidden,
    depth,
    closedNotify,
    topic,
    createdAtMs: nowMs,
    policy: { ...post.policy, roundTimeoutMs, sealed: post.policy.sealed && asksForAnswers },
    expiresAtMs: post.timeoutMs === undefined ? null : nowMs + post.timeoutMs,
    revisions: [{ options, ...(labels.length > 0 && { attachments: labels }), digest, by: poster }],
    subscribers: roster.map((agentId) => ({ agentId, joinedIn: "discussion", active: true })),
    required: post.required,
    votes: [],
    round: "discussion",
    discussedRevision: null,
    roundOpen: true,
    dissentAlerted: false,
    waitingOn: asksForAnswers ? "subscribers" : "nobody",
    deadlineMs: asksForAnswers ? nowMs + roundTimeoutMs : null,
    escalation: null,
    closure: null,
    conditions: [],
    ...(post.heldCall && { heldCall: post.heldCall }),
  };
  return {
    ok: true,
    posted: { type: "posted", bulletin, text: { topic, body, note: null, attachments: post.attachments } },
  };
}
