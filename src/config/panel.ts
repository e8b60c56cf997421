import { listAvailable } from "./seat-needs.ts";
import type { Env } from "./settings.ts";

/** Each seat that could be named here, and what shows that. */
export function listPossibleSeats(env: Env): { word: string; because: string }[] {
  const { providers, assistants } = listAvailable(env);
  return [
    ...assistants.map((word) => ({ word, because: "it is on the PATH" })),
    ...providers.map(({ provider, variable }) => ({
      word: `${provider}/MODEL`,
      because: `${variable} is set`,
    })),
  ];
}
