import type { Pushes } from "../../src/protocol/agent-types.ts";
import type { InputOf } from "../../src/protocol/client.ts";
import { inTime } from "../../src/protocol/in-time.ts";
import { printable } from "../../src/protocol/printable.ts";
import { afterLimit, limitIn } from "../../src/protocol/usage-limit.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";

/** How long a turn waits for the server's word on the last one. Without it a budget is overrun, or a limit fails the run. */
const patienceMs = { usual: 3000, unattendedOrLimited: 15_000 };

/** Reports each turn's end, and starts no turn while the server holds this pi. Escape ends any wait. */
export function keepTurns(membership: Membership): void {
  const { pi, context, line } = membership;
  let hold: Pushes["hold"] = null;
  let isWaiting = false;
  let changed = Promise.withResolvers<void>();
  let verdict: Promise<unknown> = Promise.resolve();
  let isServerSilent = false;
  let giveUp = (): void => {};
  let retryAfter: string | undefined;
  let limit: InputOf<"agent.turn">["limit"];

  function wake(): void {
    changed.resolve();
    changed = Promise.withResolvers();
  }

  function setHold(next: Pushes["hold"]): void {
    if (hold || next) context.ui.setStatus("straw-boss-hold", next ? `sb: ${printable(next.reason)}` : undefined);
    hold = next;
    processFacts.hold = next;
    wake();
  }

  /** Returns false if the run was aborted meanwhile. */
  async function waitWhile(isHeld: () => unknown): Promise<boolean> {
    const { signal } = context;
    signal?.addEventListener("abort", wake);
    isWaiting = true;
    while (isHeld() && !signal?.aborted) await changed.promise;
    isWaiting = false;
    signal?.removeEventListener("abort", wake);
    return !signal?.aborted;
  }

  /** Whether the server took it. One that is hung is waited for once, and not at each turn. */
  function report(input: InputOf<"agent.turn">): Promise<boolean> {
    if (!line.connected || !membership.profile.position || isServerSilent) return Promise.resolve(false);
    isServerSilent = true;
    const taken = line.client.request("agent.turn", input).then(
      () => true,
      () => false,
    );
    void taken.then(() => {
      isServerSilent = false;
    });
    const ms = processFacts.launch || input.limit ? patienceMs.unattendedOrLimited : patienceMs.usual;
    const { promise, resolve } = Promise.withResolvers<boolean>();
    giveUp = () => resolve(false);
    void taken.then(resolve);
    return inTime(ms, promise).then(Boolean);
  }

  setHold(processFacts.hold ?? null);
  membership.onPush("hold", setHold);
  let wasTold = !membership.mayBeHeld;
  if (!wasTold) {
    const told = Promise.withResolvers<void>();
    giveUp = told.resolve;
    // The server tells each pi that connects, also one that is free.
    membership.onPush("hold", () => {
      wasTold = true;
      told.resolve();
    });
    verdict = inTime(patienceMs.usual, told.promise);
  }
  // A crashed server comes back by itself. Without one for good, a human's pi works as usual.
  membership.on("down", ({ code }) => {
    const isForGood = code !== "no-server" || line.isStopped();
    // A pi that has heard nothing yet waits on, since another may be starting the server.
    if (isForGood || wasTold) giveUp();
    if (isForGood && !processFacts.launch) setHold(null);
  });
  membership.untilEnd(
    () => {
      // pi is quitting, and the turn that was held must not start now.
      if (isWaiting) context.abort();
      hold = null;
      giveUp();
      wake();
    },
    pi.on("turn_start", async () => {
      retryAfter = undefined;
      const { signal } = context;
      const onEscape = (): void => giveUp();
      signal?.addEventListener("abort", onEscape);
      if (!signal?.aborted) await verdict;
      signal?.removeEventListener("abort", onEscape);
      if (hold) await waitWhile(() => hold);
    }),
    pi.on("tool_call", async () => {
      if (!hold?.tools || (await waitWhile(() => hold?.tools))) return undefined;
      return { block: true, reason: "sb: the net is paused, and this call was aborted before it ran." };
    }),
    pi.on("cache_warming_decision", () => (hold ? { action: "stop" } : undefined)),
    pi.on("after_provider_response", ({ headers }) => {
      retryAfter = headers["retry-after"];
    }),
    pi.on("turn_end", ({ message }) => {
      if (message.role !== "assistant") return;
      const failed = message.stopReason === "error";
      const found = failed ? limitIn(message.errorMessage ?? "", retryAfter) : null;
      limit = found ? { ...found, provider: message.provider } : undefined;
      if (!failed) verdict = report({ answered: message.stopReason !== "aborted" });
    }),
    // pi's own quick retries are over by now. The run goes on, and its next turn is held until the limit lifts.
    pi.on("agent_before_settle", async ({ outcome, entries }) => {
      if (outcome !== "error" || !limit) return undefined;
      await verdict;
      if (!(await report({ answered: false, limit }))) return undefined;
      const note = {
        type: "custom_message",
        customType: "straw-boss-limit",
        content: afterLimit,
        display: false,
      } as const;
      return { continue: true, entries: [...entries, note] };
    }),
  );
}
