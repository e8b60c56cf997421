import { styleText } from "node:util";
import type { Env } from "../config/settings.ts";

export interface Io {
  env: Env;
  stdin: NodeJS.ReadableStream & { isTTY?: boolean };
  stdout: NodeJS.WritableStream & { isTTY?: boolean; columns?: number };
  stderr: NodeJS.WritableStream & { isTTY?: boolean };
}

export type Style = "bold" | "dim" | "green" | "yellow" | "red" | "cyan";
export type Paint = (style: Style, text: string) => string;

// Controls but for tab and line feed, and the marks that reorder the text around them.
const UNSAFE = /[^\P{Cc}\t\n]|[\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text that a terminal can only show, never obey. Applied to JSON, it gives equivalent JSON. */
export const clean = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNSAFE, escape);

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
