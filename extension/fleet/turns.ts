import { setTimeout as sleep } from "node:timers/promises";
import type { Pushes } from "../../src/protocol/agent-types.ts";
import type { InputOf } from "../../src/protocol/client.ts";
import { printable } from "../../src/protocol/printable.ts";
import type { Membership } from "../membership.ts";
import { processFacts } from "../process-facts.ts";
import { limitIn } from "./usage-limit.ts";

/** How long a turn waits for the server's word on the last one. */
const patienceMs = 3000;
const afterLimit = "A rate or usage limit stopped your last request. It should have lifted: go on where you were.";

/** Reports each turn's end, and starts no turn while the server holds this pi. Escape ends any wait. */
export function keepTurns(membership: Membership): void {
  const { pi, context, line } = membership;
  let hold: Pushes["hold"] = null;
  let lifted = Promise.withResolvers<void>();
  let verdict: Promise<unknown> = Promise.resolve();
  let isServerSilent = false;
  let retryAfter: string | undefined;
  let limit: InputOf<"agent.turn">["limit"];

  function setHold(next: Pushes["hold"]): void {
    if (hold || next) context.ui.setStatus("straw-boss-hold", next ? `sb: ${printable(next.reason)}` : undefined);
    hold = next;
    lifted.resolve();
    lifted = Promise.withResolvers();
  }

  async function waitWhile(isHeld: () => unknown): Promise<void> {
    const { signal } = context;
    const wake = (): void => lifted.resolve();
    signal?.addEventListener("abort", wake);
    while (isHeld() && !signal?.aborted) {
      await lifted.promise;
      if (signal?.aborted) lifted = Promise.withResolvers();
    }
    signal?.removeEventListener("abort", wake);
  }

  /** Whether the server took it. One that is hung is waited for once, and not at each turn. */
  function report(input: InputOf<"agent.turn">): Promise<boolean> {
    if (!line.connected || isServerSilent) return Promise.resolve(false);
    isServerSilent = true;
    const taken = line.client.request("agent.turn", input).then(
      () => true,
      () => false,
    );
    void taken.then(() => {
      isServerSilent = false;
    });
    return Promise.race([taken, sleep(patienceMs, false, { ref: false })]);
  }

  membership.onPush("hold", setHold);
  // A crashed server comes back by itself. Without one for good, a human's pi works as usual.
  membership.on("down", ({ code }) => {
    if (!processFacts.launch && (code !== "no-server" || line.isStopped())) setHold(null);
  });
  membership.untilEnd(
    () => {
      hold = null;
      lifted.resolve();
    },
    pi.on("turn_start", async () => {
      retryAfter = undefined;
      await verdict;
      if (hold) await waitWhile(() => hold);
    }),
    pi.on("tool_call", async () => {
      if (hold?.tools) await waitWhile(() => hold?.tools);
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
      if (outcome !== "error" || !limit || !membership.profile.position) return undefined;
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
