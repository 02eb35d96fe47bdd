import type { NetChange } from "../protocol/commands/actor.ts";

const pauseMs = 10;

/**
 * Sends a change at once, and those that follow within a short pause together. Each message is a task of its own in a
 * browser, so with one for each commit a slow page would fall behind a busy net for good.
 */
export function gathered(send: (change: NetChange) => void): (change: NetChange) => void {
  let waiting: NetChange[] | null = null;
  const pause = (): void => {
    waiting = [];
    setTimeout(flush, pauseMs);
  };
  const flush = (): void => {
    const changes = waiting ?? [];
    waiting = null;
    if (changes.length === 0) return;
    send({ actors: changes.flatMap(({ actors }) => actors), steps: changes.flatMap(({ steps }) => steps) });
    pause();
  };
  return (change) => {
    if (waiting) return void waiting.push(change);
    send(change);
    pause();
  };
}
