/** The build puts this in msgpackr's place. Its first use is the hello, which follows pi's first model request. */
import type * as msgpackr from "msgpackr";

let loaded: typeof msgpackr | undefined;

export function library(): typeof msgpackr {
  loaded ??= process.getBuiltinModule("node:module").createRequire(import.meta.url)("./extension-msgpack.cjs");
  return loaded as typeof msgpackr;
}

export const pack = (value: unknown): Uint8Array => library().pack(value);
export const unpack = (bytes: Uint8Array): unknown => library().unpack(bytes);
