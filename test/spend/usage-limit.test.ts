import { expect, test } from "vitest";
import { limitIn } from "../../extension/fleet/usage-limit.ts";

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
