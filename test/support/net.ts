import { onTestFinished } from "vitest";
import { TestNet } from "./test-net.ts";

/** A net of its own for one test, removed when the test ends. See `TestNet` for the options. */
export async function startNet(options = {}) {
  const net = new TestNet(options);
  onTestFinished(() => net.close(), 30_000);
  await net.start();
  return net;
}
