import { setTimeout as sleep } from "node:timers/promises";
import type { InputOf } from "../../src/protocol/client.ts";
import { inTime } from "../../src/protocol/in-time.ts";
import type { Outcome } from "../../src/protocol/queue-view.ts";
import { Refusal } from "../../src/protocol/refusal.ts";
import type { Membership } from "../membership.ts";

type Asking = "ask" | "queue.dialog";

export interface Race<Name extends Asking, Value> {
  command: Name;
  input: Omit<InputOf<Name>, "ticket">;
  /** Shows the dialog in this terminal, until the signal aborts. Null where there is no terminal to ask in. */
  local: ((signal: AbortSignal) => Promise<Value>) | null;
  fromQueue(outcome: Outcome | null): Value;
  /** Whether it throws when the queue refuses the request for good. Else the terminal asks alone. */
  failsWithQueue: boolean;
  signal: AbortSignal | undefined;
}

const retryMs = 500;
/** The terminal's answer waits no longer than this to learn whether the queue's came first. */
const arbiterMs = 500;
const passingRefusals = new Set([
  "no-server",
  "rate-limited",
  "not-saved",
  "stopping",
  "start-failed",
  "restarting",
  "held",
]);

async function askQueue(
  { line }: Membership,
  command: Asking,
  input: object,
  signal: AbortSignal,
): Promise<Outcome | null> {
  for (;;) {
    try {
      return (await line.client.call(command, input, { signal })).result as Outcome | null;
    } catch (error) {
      if (!(error instanceof Refusal && passingRefusals.has(error.code))) throw error;
      await sleep(retryMs, null, { signal, ref: false });
    }
  }
}

/** Asks in the terminal and in the queue at once. The first answer wins, and the other side is dismissed. */
export async function race<Name extends Asking, Value>(
  membership: Membership,
  { command, input, local, fromQueue, failsWithQueue, signal }: Race<Name, Value>,
): Promise<Value> {
  const { line } = membership;
  const ticket = crypto.randomUUID();
  const decided = new AbortController();
  const over = signal ? AbortSignal.any([signal, decided.signal]) : decided.signal;
  const remote = askQueue(membership, command, { ...input, ticket }, over);
  if (!local) return fromQueue(await remote);
  try {
    const answered = new Promise<{ outcome: Outcome }>((resolve, reject) => {
      remote
        .then((outcome) => outcome && resolve({ outcome }))
        .catch((error: unknown) => error instanceof Refusal && failsWithQueue && reject(error));
    });
    const first = await Promise.race([answered, local(over).then((value) => ({ value }))]);
    if ("outcome" in first) return fromQueue(first.outcome);
    if (!line.connected || over.aborted) return first.value;
    const earlier = await inTime(
      arbiterMs,
      line.client.request("queue.answeredInPane", { ticket }, { signal: over }),
    ).catch(() => null);
    return earlier ? fromQueue(earlier) : first.value;
  } finally {
    decided.abort();
  }
}
