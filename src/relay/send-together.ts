import type { Socket } from "node:net";
import { endOfTick } from "./end-of-tick.ts";

const corked: Socket[] = [];

/** What is written to the socket in this tick leaves in one system call. */
export function sendTogether(wire: Socket): void {
  if (wire.writableCorked > 0) return;
  wire.cork();
  if (corked.push(wire) > 1) return;
  void endOfTick().then(() => {
    for (const one of corked.splice(0)) one.uncork();
  });
}
