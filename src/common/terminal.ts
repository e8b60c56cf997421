import { styleText } from "node:util";
import { REORDERING_MARKS, spellOut } from "./reordering.ts";

export interface Io {
  env: NodeJS.ProcessEnv;
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: NodeJS.WritableStream & { isTTY?: boolean; columns?: number };
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
}

export type Style = "bold" | "dim" | "green" | "yellow" | "red" | "cyan";
export type Paint = (style: Style, text: string) => string;

// Controls but for tab and line feed, and the marks that reorder the text around them.
const UNSAFE = new RegExp(String.raw`[^\P{Cc}\t\n]|[\u2028\u2029${REORDERING_MARKS}]`, "gu");

/** Text that a terminal can only show, never obey. Applied to JSON, it gives equivalent JSON. */
export const clean = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNSAFE, spellOut);

/** Renderers get results through this, so none of them can forget a field. */
export const cleanAll = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value), (_key, each: unknown) =>
    typeof each === "string" ? clean(each) : each,
  ) as Value;

export function paintFor({ env, stdout }: Io): Paint {
  const forced = Boolean(env.FORCE_COLOR) && env.FORCE_COLOR !== "0";
  const coloured = !env.NO_COLOR && (forced || (stdout.isTTY === true && env.TERM !== "dumb"));
  return (style, text) => (coloured && text ? styleText(style, text, { validateStream: false }) : text);
}

export const isClosedPipe = (error: unknown): boolean =>
  error instanceof Error && "code" in error && error.code === "EPIPE";
