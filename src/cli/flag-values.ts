import type { Command, Option } from "commander";
import { BulletinError } from "../common/errors.ts";

// A shell variable that is unset leaves a flag with a blank value or, unquoted, with the next flag for one.

const FILTERS = ["status", "protocol", "resolution", "agent", "since", "until"];
const ANSWER = ["position", "response", "reservations", "choice", "revision"];
const POST = ["topic", "body", "id", "parent", "timeout", "round-timeout", "closed-notify"];

/**
 * Where a blank is left to the command: it means "none" and changes neither who decides nor who may read,
 * or it is refused there in better words.
 */
const MAY_BE_BLANK: Record<string, string[]> = {
  "*": ["as", "for", "note", "reason", "limit", "cursor"],
  post: POST,
  "bulletin-post": POST,
  respond: ANSWER,
  critique: ANSWER,
  rule: ["choice", "revision"],
  accept: ["revision"],
  list: [...FILTERS, "search"],
  stats: FILTERS,
  serve: ["allow-host"],
  init: ["channel", "escalation-channel", "token-name", "operators"],
};

const mayBeBlank = (command: Command, option: Option): boolean =>
  ["*", command.name()].some((name) => MAY_BE_BLANK[name]?.includes(option.name()));

const refuse = (fault: string, remedy = ""): never => {
  throw new BulletinError("usage", `${fault} Is a shell variable unset? ${remedy}`.trim());
};

function isFlag(command: Command, option: Option, value: string): boolean {
  const [name] = value.split("=", 1);
  // Posting a body such as "--json" is promised to work. The command's own flags include those of the gate.
  if (command.name() === "post" && option.name() === "body")
    return command.options.some(({ long, hidden }) => long === name && !hidden);
  return name === "--help" || name === "-h" || command.options.some(({ long }) => long === name);
}

/** Makes `command`, and each below it, refuse a value that went missing on the way. */
export function refuseMissingValues(command: Command, argv: string[]): void {
  for (const option of command.options.filter(({ required }) => required)) {
    const { long } = option;
    command.on(`option:${option.name()}`, (value: string) => {
      if (value.trim() === "" && !mayBeBlank(command, option))
        refuse(`${long} is blank.`, "Give it a value, or leave the flag out.");
      const follows = argv.some((word, at) => word === long && argv[at + 1] === value);
      if (follows && isFlag(command, option, value))
        refuse(`${long} has no value: ${value} is a flag.`, `If that is the value, write ${long}=${value}.`);
    });
  }
  command.hook("preAction", (_, acting) => {
    if (acting !== command) return;
    const blank = command.registeredArguments.find(
      ({ variadic }, at) => !variadic && command.args[at]?.trim() === "",
    );
    if (blank) refuse(`The argument <${blank.name()}> is blank.`);
  });
  for (const each of command.commands) refuseMissingValues(each, argv);
}
