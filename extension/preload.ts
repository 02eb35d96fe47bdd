import { library } from "./late-msgpack.ts";

const preloadMs = 2000;

/** Loads what pi's start does without. Not only on first use: by then an update may have replaced the package's files. */
export function preloadSoon(): void {
  const loaders = [() => import("./boss-line.ts"), () => import("../src/protocol/dial.ts"), async () => library()];
  setTimeout(() => Promise.allSettled(loaders.map((load) => load())), preloadMs).unref();
}
