import { Refusal } from "../../machines/refusal.ts";

const unitMs: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

function afterSpan(text: string, now: number, sign: number): number | null {
  if (!/^(\d+(\.\d+)?[smhd])+$/.test(text)) return null;
  const parts = [...text.matchAll(/([\d.]+)(\w)/g)].map(([, count, unit]) => Number(count) * (unitMs[unit ?? ""] ?? 0));
  return now + sign * Math.round(parts.reduce((sum, part) => sum + part));
}

function nearestClockTime(text: string, now: number, sign: number): number | null {
  const [, hour, minute, half] = text.match(/^(\d{1,2})(?::([0-5]\d))?(am|pm)?$/) ?? [];
  if (!(minute || half) || Number(hour) > (half ? 12 : 23)) return null;
  const date = new Date(now);
  date.setHours(half ? (Number(hour) % 12) + (half === "pm" ? 12 : 0) : Number(hour), Number(minute ?? 0), 0, 0);
  if (sign * (date.getTime() - now) <= 0) date.setDate(date.getDate() + sign);
  return date.getTime();
}

function dated(text: string): number {
  const day = /^\d{4}-\d\d-\d\d/.exec(text)?.[0];
  // JavaScript reads 31 February as a day in March, and a date without a time as UTC.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return Number.NaN;
  return Date.parse(text === day ? `${day}T00:00` : text);
}

/** A span (`8h`, `1h30m`), a time of day (`07:30`, `7am`) or a date, on one side of now and in local time. */
export function readMoment(text: string, now: number, side: "future" | "past"): number {
  const sign = side === "future" ? 1 : -1;
  const compact = text.toLowerCase().replaceAll(" ", "");
  const moment = afterSpan(compact, now, sign) ?? nearestClockTime(compact, now, sign) ?? dated(text);
  if (Number.isNaN(new Date(moment).getTime()))
    throw new Refusal("usage", `${text} is no time. Give a span (8h), a time of day (07:30), or a date (2030-01-31).`);
  if (sign * (moment - now) <= 0) throw new Refusal("usage", `${text} is not in the ${side}.`);
  return moment;
}
