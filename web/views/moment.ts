/** The time alone for today, else with its day. */
export function moment(at: number): string {
  const date = new Date(at);
  const time = date.toTimeString().slice(0, 5);
  return date.toDateString() === new Date().toDateString() ? time : `${date.toDateString().slice(4, 10)}, ${time}`;
}
