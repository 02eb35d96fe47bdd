export const afterLimit =
  "A rate or usage limit stopped your last request. It should have lifted: go on where you were.";

const isLimit =
  /(?<![\w.])429(?![\w.])|rate.?limit|too many requests|usage.?limit|resource.?exhausted|throttl|quota exceeded|retry delay|(?:reached|hit) (?:your|today's) .{0,40}(?:allowance|limit)/i;
/** These do not lift by waiting. Gemini's passing quota error mentions billing too, so that word is none of them. */
const isLasting = /insufficient_quota|credit balance|available balance|out of budget|request too large/i;

const namedWait =
  /(?:try again|retry|resets?) (?:in|after) ~?((?:[\d.]+ ?[a-z]+,? ?){1,3})|requested (\d+s) retry delay/i;
const unitMs: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function waitIn(message: string): number {
  const [, span, delay] = message.match(namedWait) ?? [];
  const parts = [
    ...(span ?? delay ?? "")
      .toLowerCase()
      .replaceAll("milli", "ms")
      .matchAll(/([\d.]+) ?(ms|[smhd])/g),
  ];
  return parts.reduce((total, [, count, unit = ""]) => total + Number(count) * (unitMs[unit] ?? 0), 0);
}

/** A time that has just passed is a limit that is late in lifting, and not tomorrow's. */
const lateMs = 3_600_000;

/** As Claude Code says it: in this computer's time. */
function waitForClock(message: string): number {
  const [, hour, minute = "0", half] = message.match(/resets (?:at )?(\d\d?)(?::(\d\d))? ?([ap])m/i) ?? [];
  if (!hour) return 0;
  const hours = (Number(hour) % 12) + (half?.toLowerCase() === "p" ? 12 : 0);
  const waits = [-24, 0, 24].map((day) => new Date().setHours(hours + day, Number(minute), 0, 0) - Date.now());
  return waits.find((ms) => ms > -lateMs) ?? 0;
}

/** Whether a model's error is a limit that will lift, and when, if the provider says. `Retry-After` is seconds or a date. */
export function limitIn(error: string, retryAfter = ""): { retryAfterMs: number | null } | null {
  const message = error.slice(0, 4000);
  if (!isLimit.test(message) || isLasting.test(message)) return null;
  const byHeader = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return {
    retryAfterMs:
      [byHeader, waitIn(message), waitForClock(message)].find((ms) => ms > 0 && Number.isFinite(ms)) ?? null,
  };
}
