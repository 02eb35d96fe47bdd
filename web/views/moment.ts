import { hourAndMinute } from "../../machines/words.ts";

/** The time alone for today, else with its day. */
export function moment(at: number): string {
  const date = new Date(at);
  const time = hourAndMinute(at);
  return date.toDateString() === new Date().toDateString() ? time : `${date.toDateString().slice(4, 10)}, ${time}`;
}
