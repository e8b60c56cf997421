import { key, NONE, type ValuesOf } from "../objects.ts";
import { refuse } from "../place.ts";
import * as read from "../values.ts";
import type { AgentKind } from "./kind.ts";

const KEYS = {
  webhook: key(read.credential, NONE, "The URL that wakes the agent."),
  secret: key(read.credential, NONE, "The key that signs each webhook request. Required with `webhook`."),
};

/** A web service that is sent signed JSON. It answers in its reply, or later through the API. */
export const webhookKind: AgentKind<{ kind: "webhook"; url: string; secret: string }> = {
  name: "webhook",
  keys: KEYS,
  read(entry: ValuesOf<typeof KEYS>, place) {
    const { webhook: url = null, secret } = entry;
    if ("command" in entry) throw refuse(place, 'it has both "command" and "webhook". Keep one of them.');
    if (secret === undefined)
      throw refuse(place, 'a webhook must be signed. Add a "secret" that the receiver knows.');
    if (url === null || secret === null) return null;
    const { username, password } = read.checkUrl(url, ["https", "http"], place);
    if (username || password)
      throw refuse(
        place,
        "a webhook's URL cannot hold a user or a password. Have the receiver check the signature.",
      );
    return { kind: "webhook", url, secret };
  },
  actsAsPoster: true,
  waker: {
    concurrency: 32,
    answersLater: true,
    send: ({ url, secret }, _message, { post }) => post(url, secret),
  },
};
