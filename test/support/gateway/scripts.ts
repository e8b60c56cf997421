import type { ModelRequest, Reply, Script } from "./model.ts";

/** The bulletin and the tool that a wake's prompt names, or null for any other request. */
export function wakeOf({ prompt, toolResult }: ModelRequest) {
  const [, tool] = /\b(bulletin_respond|bulletin_critique)\b/.exec(prompt) ?? [];
  const [bulletinId] = /\bblt-\d+/.exec(prompt) ?? [];
  return tool && bulletinId && !toolResult ? { tool, bulletinId } : null;
}

export function answer(request: ModelRequest, position = "align"): Reply {
  const wake = wakeOf(request);
  if (!wake) return "Noted.";
  const args = {
    bulletinId: wake.bulletinId,
    position,
    response: `${request.agent} says ${position} in ${wake.tool.replace("bulletin_", "its ")}.`,
    ...(position === "partial" && { reservations: `${request.agent} wants a rollback plan.` }),
  };
  return { tool: wake.tool, args };
}

/** Every woken agent answers at once: with the position given for it, or else `align`. */
export const answerWakes =
  (positions: Record<string, string> = {}): Script =>
  (request) =>
    answer(request, positions[request.agent]);

/** Calls a tool that the host keeps behind its tool search. */
export const viaCatalog = (id, args) => ({ tool: "tool_call", args: { id, args } });
