import { main } from "../tower/real-net.ts";
import { Depot } from "../train/depot.ts";

/** Gives mains by name, each only a protocol client, in the repository `shop`. The first makes `shared.depot`. */
export function mainsOfShop(shared) {
  const mains = new Map();
  return async (name) => {
    const files = { "cart.js": "export const total = 0;\n" };
    shared.depot ??= new Depot(shared.net, { name: "shop", slots: 2, files });
    if (!mains.has(name)) mains.set(name, await main(shared.net, name, shared.depot.repo));
    return mains.get(name);
  };
}
