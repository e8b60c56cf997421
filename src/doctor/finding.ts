import { listNames } from "../account/phrases.ts";

export type Check =
  | "settings"
  | "agents"
  | "database"
  | "plugin"
  | "tools"
  | "hooks"
  | "guards"
  | "worker"
  | "chat"
  | "outbox";

/** An `error` stops something that is set up from working. A `warning` may be what was meant. */
export interface Finding {
  check: Check;
  level: "ok" | "warning" | "error";
  code: string;
  message: string;
  fix: string | null;
}

export const ok = (check: Check, message: string): Finding => ({
  check,
  level: "ok",
  code: "ok",
  message,
  fix: null,
});

const problem =
  (level: Finding["level"]) =>
  (check: Check, code: string, message: string, fix: string): Finding => ({
    check,
    level,
    code,
    message,
    fix,
  });

export const warning = problem("warning");
export const error = problem("error");

export const orOk = (findings: Finding[], check: Check, message: string): Finding[] =>
  findings.length > 0 ? findings : [ok(check, message)];

/** The first few names, and how many more there are. */
export const some = (names: readonly string[]): string => listNames(names, 10);
