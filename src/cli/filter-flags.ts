import type { Command } from "commander";
import { PROTOCOLS } from "../core/protocols/index.ts";

export const withFilters = (command: Command): Command =>
  command
    .option("--status <status>", "open, closed or all")
    .option("--board <name>", "only this board")
    .option("--protocol <protocol>", PROTOCOLS.join(", "))
    .option("--resolution <resolution>", "only those that closed this way, such as rejected")
    .option("--agent <id>", "only those posted by or put to this agent")
    .option("--since <when>", "posted from this date, or within an age such as 30d")
    .option("--until <when>", "posted up to and including this date");
