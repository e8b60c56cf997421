import { PROTOCOLS, DEFAULT_PROTOCOL, protocolOf } from "../../core/protocols/index.ts";
import type { ArgumentsOf } from "../arguments/arguments.ts";
import { duration, flag, line, oneOf, required, text, unlisted } from "../arguments/fields.ts";
import { MAX_BODY, MAX_TOPIC, options, subscribers } from "./common-fields.ts";

const describeProtocol = (protocol: string): string =>
  `${protocol}${protocol === DEFAULT_PROTOCOL ? " (default)" : ""}: ${protocolOf({ protocol }).purpose}.`;

export const postFields = {
  topic: required(line("The question, in one line.", MAX_TOPIC)),
  body: required(
    text("The proposal and every fact needed to judge it. Subscribers see nothing else.", MAX_BODY),
  ),
  subscribers: required(subscribers('Agent ids or group names; "*" is everyone. Each costs model calls.')),
  protocol: oneOf(PROTOCOLS.map(describeProtocol).join(" "), PROTOCOLS),
  options: options("2 to 10 alternatives to choose among."),
  board: line("Default: general, or a private parent's board."),
  urgent: flag("Wake busy agents too, with a short deadline."),
  parentId: line("The bulletin that this follows from."),
  roundTimeout: duration("Time for each round, such as 10m or 2h."),
  timeout: duration("Close it as stale if still open after this long."),
  closedNotify: line("A chat channel for the outcome: channel:<id>."),
  id: unlisted(line("An id of your own choosing.", 255)),
  numberedChild: unlisted(flag("Name a child <parent>-sub-<n>, as bulletin-post does.")),
};

export type PostArguments = ArgumentsOf<typeof postFields>;
