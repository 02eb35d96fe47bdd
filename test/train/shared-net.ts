import { afterAll, beforeAll } from "vitest";
import { TestNet } from "../support/test-net.ts";

/** One net for the tests of a file. Each has a repository of its own there, and so a workspace. */
export function sharedNet(options) {
  const net = new TestNet(options);
  beforeAll(() => net.start(), 60_000);
  afterAll(() => net.close(), 60_000);
  return net;
}
