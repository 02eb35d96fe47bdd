import type { Collection } from "./runtime/ports.ts";

/** A collection that keeps its newest documents. A trim walks all that stay, so it may grow by a fiftieth in between. */
export function bounded<Value>(collection: Collection<Value>, keep: number): Collection<Value> {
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
