import { expect, test } from "vitest";
import { inTime } from "../../src/protocol/in-time.ts";

test("a stall of the one who waits is not held against the one who answers, but silence is", async () => {
  const answered = Promise.withResolvers();
  const waiting = inTime(100, answered.promise);
  // Due after the deadline, so that a single timer would fire first.
  setTimeout(answered.resolve, 110, "here");
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 120);
  expect(await waiting).toBe("here");
  expect(await inTime(10, new Promise(() => {}))).toBeUndefined();
});
