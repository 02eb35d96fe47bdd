import { expect, onTestFinished, test, vi } from "vitest";
import { limitIn } from "../../src/protocol/usage-limit.ts";

test.each([
  ["429 Rate limit reached for gpt-5. Please try again in 1m26.4s.", undefined, { retryAfterMs: 86_400 }],
  ["Rate limit reached. Try again in 250ms", undefined, { retryAfterMs: 250 }],
  ["Usage limit reached. Resets in 2 hours, 5 minutes", undefined, { retryAfterMs: 7_500_000 }],
  ["Server requested 300s retry delay (max: 60s)", undefined, { retryAfterMs: 300_000 }],
  ['429 {"type":"rate_limit_error"}', "12", { retryAfterMs: 12_000 }],
  ["429 Too Many Requests", "soon", { retryAfterMs: null }],
  ['429 {"code":"insufficient_quota"}', undefined, null],
  ["400 prompt is too long: 204291 tokens", undefined, null],
  ["500 Internal server error", "5", null],
])("the error %s, with Retry-After %s, is the limit %j", (error, header, wanted) => {
  expect(limitIn(error, header)).toEqual(wanted);
});

test("a limit that resets at a time of day lifts at the next such moment, unless that has only just passed", () => {
  vi.useFakeTimers({ now: new Date(2027, 0, 4, 23, 0) });
  onTestFinished(vi.useRealTimers);
  const hoursOf = (time) => limitIn(`You've hit your session limit · resets ${time}`).retryAfterMs / 3_600_000;
  expect(["3am (Europe/London)", "11:30pm", "12am", "12pm", "Jan 9, 3am"].map(hoursOf)).toEqual([4, 0.5, 1, 13, 0]);
  expect(["11pm", "10:30pm", "9pm"].map(hoursOf)).toEqual([0, 0, 22]);
});
