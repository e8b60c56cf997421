import type { WakeReport } from "../../delivery/waker.ts";
import type { HostRuntime, SessionRef } from "../host/host.ts";

/** A wake has a session to itself, so the session's figures are the wake's. */
export function readWakeReport(runtime: HostRuntime, session: SessionRef): WakeReport {
  const entry = runtime.agent.session.getSessionEntry(session);
  if (!entry) return {};
  const { modelProvider, model, inputTokens = 0, outputTokens, cacheRead = 0, cacheWrite = 0 } = entry;
  return {
    model: model && modelProvider ? `${modelProvider}/${model}` : model,
    // The host counts cached input apart, and writes 0 where a provider reports nothing or a model has no price.
    usage: {
      inputTokens: inputTokens + cacheRead + cacheWrite || null,
      outputTokens: outputTokens || null,
      cost: entry.estimatedCostUsd || null,
    },
  };
}
