import { once } from "node:events";
import { Refusal } from "../../machines/refusal.ts";
import { relayFrameSchema } from "../relay/frames.ts";
import { unpack } from "./crypto/packing.ts";
import { dialRelay } from "./relay-line.ts";
import { originsIn } from "./relay-origin.ts";

const checkMs = 4000;

/** Null if no relay answers there. It does not log in, so it disturbs no connection. */
async function storeAt(origin: string): Promise<string | null> {
  const socket = dialRelay(origin, checkMs).on("error", () => {});
  try {
    const [bytes] = await once(socket, "message", { signal: AbortSignal.timeout(checkMs) });
    const frame = unpack(relayFrameSchema, bytes);
    return frame.type === "challenge" ? frame.store : null;
  } catch {
    return null;
  } finally {
    socket.terminate();
  }
}

/**
 * Throws if addresses lead to different stores, since a device that fails over would find no team there.
 * Given the `store` that a team is in, one of them must also answer, or the team would be cut off.
 */
export async function checkRelays(relays: string, store?: string): Promise<void> {
  const origins = originsIn(relays);
  if (!store && origins.length === 1) return;
  const stores = await Promise.all(origins.map(storeAt));
  const wanted = store ?? stores.find(Boolean);
  const stranger = origins.find((_, index) => stores[index] && stores[index] !== wanted);
  if (stranger) {
    const others = store ? "the team's relay" : origins[stores.indexOf(wanted ?? null)];
    const rule = "All of a team's addresses must lead to the same data, as relays with the same --nats do.";
    throw new Refusal("other-relay", `${stranger} does not share its store with ${others}. ${rule}`);
  }
  if (store && !stores.includes(store)) {
    throw new Refusal("no-relay", `no relay answers at ${origins.join(" or ")}. Nothing was changed.`);
  }
}
