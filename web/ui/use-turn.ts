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
 * False until it is this component's turn to render, so that a long list comes over several frames and no one task
 * is long. `weight` is its size in rows. With `lastFirst`, later components go before earlier ones.
 */
export function useTurn(weight: number, { lastFirst = false } = {}): boolean {
  const [hasTurn, setTurn] = useState(false);
  useLayoutEffect(() => {
    const waiter = { weight, start: () => setTurn(true) };
    waiting[lastFirst ? "unshift" : "push"](waiter);
    if (!isScheduled) requestAnimationFrame(serve);
    isScheduled = true;
    return () => Object.assign(waiter, { weight: 0, start: () => {} });
  }, []);
  return hasTurn;
}
