import { randomInt } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";

const isBound = (socket) => once(socket, "listening").then(Boolean, () => false);

/**
 * A port of 127.0.0.1 for a program that must know it beforehand, or come back on it. It lies below those that the
 * system hands out, and the UDP port of the same number keeps other tests from it until `release`.
 */
export async function reservePort() {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const claim = createSocket("udp4").unref();
    const claimed = isBound(claim);
    claim.bind(port, "127.0.0.1");
    if (await claimed) {
      const trial = createServer().listen(port, "127.0.0.1");
      if (await isBound(trial)) {
        await once(trial.close(), "close");
        return { port, release: () => claim[Symbol.asyncDispose]() };
      }
    }
    claim.close();
  }
}
