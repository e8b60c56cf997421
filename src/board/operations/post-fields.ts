import { PROTOCOLS, DEFAULT_PROTOCOL, protocolOf } from "../../core/protocols/index.ts";
import type { ArgumentsOf } from "../arguments/arguments.ts";
import { duration, flag, forPrograms, line, oneOf, required, shown, unlisted } from "../arguments/fields.ts";
import { attachments, body, options, subscribers, topic } from "./common-fields.ts";

const describeProtocol = (protocol: string): string =>
  `${protocol}${protocol === DEFAULT_PROTOCOL ? " (default)" : ""}: ${protocolOf({ protocol }).purpose}.`;

export const postFields = {
  topic: required(topic("The question, in one line.")),
  body: required(body("The proposal and every fact needed to judge it. Subscribers see nothing else.")),
  subscribers: shown(
    required(subscribers('Agent ids or group names; "*" is everyone. Each costs model calls.')),
    { label: "Subscribers" },
  ),
  protocol: shown(oneOf(PROTOCOLS.map(describeProtocol).join(" "), PROTOCOLS), {
    help: `Default: ${DEFAULT_PROTOCOL}.`,
  }),
  options: options("2 to 10 alternatives to choose among."),
  attachments: attachments("Files or diffs to judge.", "Attach a text file or a diff. Repeat it for more."),
  board: line("Default: general, or a private parent's board."),
  urgent: shown(flag("Wake busy agents too, with a short deadline."), { label: "Urgent" }),
  parentId: shown(line("The bulletin that this follows from."), { flag: "parent", placeholder: "id" }),
  roundTimeout: shown(duration("Time for each round, such as 10m or 2h."), {
    label: "Time for each round",
    hint: "Such as 10m or 2h.",
  }),
  timeout: duration("Close it as stale if still open after this long."),
  closedNotify: shown(line("A chat channel for the outcome: channel:<id>."), { placeholder: "target" }),
  id: unlisted(line("An id of your own choosing.", 255)),
  numberedChild: forPrograms(unlisted(flag("Name a child <parent>-sub-<n>, as bulletin-post does."))),
};

export type PostArguments = ArgumentsOf<typeof postFields>;
