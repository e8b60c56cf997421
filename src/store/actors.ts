import type { Actor } from "../core/bulletin.ts";

export const encodeActor = ({ kind, id }: Actor): string => `${kind}:${id}`;

export const decodeActor = (text: string): Actor => ({
  kind: text.startsWith("operator:") ? "operator" : "agent",
  id: text.slice(text.indexOf(":") + 1),
});
