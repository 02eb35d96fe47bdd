import type { Socket } from "node:net";
import type { Writable } from "node:stream";

/** ws exports its framing, but its types leave that out. */
declare module "ws" {
  export class Receiver extends Writable {
    constructor(options: { allowSynchronousEvents: boolean });
  }
  export class Sender {
    constructor(socket: Socket, extensions: undefined, generateMask: (mask: Buffer) => void);
    send(data: Uint8Array, options: { binary: true; fin: true; mask: true }): void;
  }
}
