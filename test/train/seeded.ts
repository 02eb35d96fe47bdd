import { hash } from "node:crypto";

/** Numbers from 0 up to 1, the same for each seed. */
export function seeded(seed) {
  let count = 0;
  return () => hash("sha1", `${seed}/${count++}`, "buffer").readUInt32BE() / 2 ** 32;
}
