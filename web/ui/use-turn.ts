import { useLayoutEffect, useState } from "preact/hooks";

interface Waiter {
  weight: number;
  start(): void;
}

/** About this many rows are rendered in one frame. */
const weightPerFrame = 12;
const waiting: Waiter[] = [];
let isScheduled = false;

function serve(): void {
  for (let room = weightPerFrame; room > 0 && waiting.length > 0; ) {
    const { weight, start } = waiting.shift() as Waiter;
    room -= weight;
    start();
  }
  isScheduled = waiting.length > 0;
  if (isScheduled) requestAnimationFrame(serve);
}

/**
 * Calls `start` in a frame that has room for `weight` rows. With `lastFirst`, it goes before those that wait already.
 * Returns a function that gives the turn up.
 */
export function takeTurn(weight: number, start: () => void, { lastFirst = false } = {}): () => void {
  const waiter = { weight, start };
  waiting[lastFirst ? "unshift" : "push"](waiter);
  if (!isScheduled) requestAnimationFrame(serve);
  isScheduled = true;
  return () => Object.assign(waiter, { weight: 0, start: () => {} });
}

/** False until it is this component's turn, so that a long list comes over several frames and no one task is long. */
export function useTurn(weight: number, order?: { lastFirst: boolean }): boolean {
  const [hasTurn, setTurn] = useState(false);
  useLayoutEffect(() => takeTurn(weight, () => setTurn(true), order), []);
  return hasTurn;
}
