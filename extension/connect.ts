import type { Membership } from "./membership.ts";
import { processFacts } from "./process-facts.ts";

const settleMs = 20;
const longestDelayMs = 300;

/** pi comes first: one that was started with a prompt sends its model request before it connects. */
export function connect(membership: Membership, { isStartup }: { isStartup: boolean }): void {
  const { pi, context, line } = membership;
  if (!isStartup || processFacts.launch || membership.mayBeHeld) return void line.keepUp();
  const now = (): void => {
    cancel();
    void line.keepUp();
  };
  const ifIdle = setTimeout(() => membership.guarded(() => context.isIdle() && now()), settleMs);
  const atLatest = setTimeout(now, longestDelayMs);
  const stopListening = pi.on("after_provider_response", now);
  function cancel(): void {
    clearTimeout(ifIdle);
    clearTimeout(atLatest);
    stopListening();
  }
  membership.untilEnd(cancel);
}
