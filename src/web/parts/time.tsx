import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { waitEndsAt } from "../../account/state.ts";
import { MINUTE_MS } from "../../core/policy.ts";
import type { Summary } from "../../account/views/schemas.ts";
import { spanOf } from "../words.ts";

/** How far the server's clock is ahead of this device's. */
export const ClockContext = createContext(0);

export const useNowMs = (): number => Date.now() + useContext(ClockContext);

/** "5m ago", or "5m left" for a deadline. */
export function Time({ at, deadline = false }: { at: string; deadline?: boolean }) {
  const [, tick] = useState({});
  const aheadMs = Date.parse(at) - useNowMs();
  useEffect(() => {
    const timer = setTimeout(() => tick({}), deadline && aheadMs < 2 * MINUTE_MS ? 1000 : 20_000);
    return () => clearTimeout(timer);
  });
  // An imported bulletin can hold any text here.
  if (Number.isNaN(aheadMs)) return <span>{at}</span>;
  const left = aheadMs > 0 ? `${spanOf(aheadMs)} left` : "due now";
  const past = aheadMs > -MINUTE_MS ? "just now" : `${spanOf(-aheadMs)} ago`;
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {deadline ? left : past}
    </time>
  );
}

export function TimeLeft({ bulletin }: { bulletin: Summary }) {
  const due = waitEndsAt(bulletin);
  return due === null ? null : <Time at={due} deadline />;
}
