import { messageOf } from "../../common/errors.ts";
import { findProxy } from "../../common/proxy.ts";
import { ChatError } from "./failure.ts";

/** None of the platforms' libraries reads `HTTPS_PROXY`. */
export function findChatProxy(apiUrl: string): string | null {
  try {
    return findProxy(apiUrl);
  } catch (error) {
    throw new ChatError({ kind: "retry", cause: messageOf(error) });
  }
}
