import { onTestFinished } from "vitest";
import { TestNet } from "./test-net.ts";

/** A net of its own for one test, removed when the test ends. See `TestNet` for the options. */
export async function startNet(options = {}) {
  const net = new TestNet(options);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === "fail")
      console.log((await net.sb("logs")).stdout, (await net.sb("actor", "ls", "-a")).stdout);
    await net.close();
  }, 60_000);
  await net.start();
  return net;
}
