/** The build puts this in msgpackr's place. Its first use is the hello, which follows pi's first model request. */
import type * as msgpackr from "./msgpack.ts";

const library = (): typeof msgpackr => require("./msgpack.ts");

export const pack = (value: unknown): Uint8Array => library().pack(value);
export const unpack = (bytes: Uint8Array): unknown => library().unpack(bytes);
