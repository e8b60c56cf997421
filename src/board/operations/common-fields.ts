import type { MAX_ROSTER } from "../../core/permissions.ts";
import { attachmentList } from "../arguments/attachments.ts";
import { forPrograms, integer, line, list, required, shown, text, unlisted } from "../arguments/fields.ts";

export const MAX_TOPIC = 300;
export const MAX_BODY = 100_000;
export const MAX_NOTE = 10_000;
export const MAX_LIMIT = 200;
export const MAX_SEARCH = 1000;
// Repeated so that the dashboard need not import the rules. The type keeps the two equal.
const ROSTER: typeof MAX_ROSTER = 1000;

export const bulletinId = shown(required(line("The bulletin's id.")), {
  positional: true,
  placeholder: "id",
});
export const revision = integer("The revision that you read. Needed once it is amended.");
export const version = forPrograms(
  unlisted(
    integer("The version that you read. If the bulletin has changed since, nothing is done.", undefined, 0),
  ),
);

export const topic = (description: string) =>
  shown(line(description, MAX_TOPIC), { input: "line", label: "Question", hint: "In one line." });
export const body = (description: string) =>
  shown(text(description, MAX_BODY), {
    input: "document",
    label: "Proposal",
    hint: "Markdown. Subscribers see nothing else, so give every fact.",
  });

// The poster may be among the names, and is dropped.
export const subscribers = (description: string) => list(description, ROSTER + 1, true);
// The rules hold the real limit, and explain it.
export const options = (description: string) =>
  shown(list(description, 100, false), {
    flag: "option",
    help: "An alternative to choose among. Give 2 to 10.",
    label: "Options",
    hint: "2 to 10 alternatives, one a line.",
  });

export const attachments = (description: string, help: string) =>
  shown(attachmentList(description), {
    flag: "file",
    placeholder: "path",
    help,
    label: "Attachments",
    hint: "Text files or diffs, which every subscriber gets whole.",
  });
