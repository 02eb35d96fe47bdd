import type { Collection } from "./runtime/ports.ts";

/** How many documents a log keeps: its own bound, unless the user's is lower. */
export const boundOf = ({ historyRows }: Collection<unknown>, own: number): number => Math.min(own, historyRows);

/** A collection that keeps its newest documents. A trim walks all that stay, so it may grow by a fiftieth in between. */
export function bounded<Value>(collection: Collection<Value>, own: number): Collection<Value> {
  const keep = boundOf(collection, own);
  const trimEvery = Math.ceil(keep / 50);
  let puts = 0;
  return {
    ...collection,
    put(key, value, scope) {
      collection.put(key, value, scope);
      if (puts++ % trimEvery === 0) collection.trim(keep);
    },
  };
}
