import { createAtom, useSelector } from "@xstate/store-preact";
import type { Envelope, Sender } from "../../machines/message.ts";
import { follow } from "./commands.ts";
import { inFrames } from "./in-frames.ts";

const kept = 500;

/** The latest messages, without their texts, oldest first. */
export const envelopes = createAtom<Envelope[]>([]);
export const useEnvelopes = (): Envelope[] => useSelector(envelopes, (all) => all);

/** An actor's id, or `boss`, `net` or `peer`. */
export const partyOf = ({ id, role }: Sender): string => id ?? role;

/** Both lists as one, oldest first. Of two envelopes of one message, the later list's holds. */
export const mergeEnvelopes = (earlier: Envelope[], later: Envelope[]): Envelope[] =>
  [...new Map([...earlier, ...later].map((it) => [it.id, it])).values()].sort((a, b) => a.at - b.at);

const sentListeners = new Set<(sent: Envelope[]) => void>();

/** Hears of messages as they are sent. Returns a function that stops. */
export function onSent(listener: (sent: Envelope[]) => void): () => void {
  sentListeners.add(listener);
  return () => sentListeners.delete(listener);
}

export function watchMail(): void {
  const apply = inFrames<Envelope[]>((batches, afresh) => {
    envelopes.set((held) => mergeEnvelopes(afresh ? [] : held, batches.flat()).slice(-kept));
    const news = batches.slice(afresh ? 1 : 0).flat();
    const sent = news.filter(({ state }) => state === "queued");
    if (sent.length > 0) for (const listener of sentListeners) listener(sent);
  });
  follow("messages.watch", {}, apply);
}
