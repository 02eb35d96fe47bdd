import { expect, onTestFinished, test, vi } from "vitest";
import { Inbox } from "../../extension/inbox.ts";

/** An inbox in a pi that stores nothing while its disk is full. A message that wakes makes a run, which settles at once. */
function onFullDisk() {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setImmediate", "Date"], now: 0 });
  onTestFinished(() => void vi.useRealTimers());
  const [handlers, entries] = [{}, []];
  const on = (name, handler) => Object.assign(handlers, { [name]: handler });
  const reader = { isFull: true, tries: [], confirmed: [] };
  function sendMessage(message, { triggerTurn }) {
    reader.tries.push(Date.now());
    if (!reader.isFull) entries.push({ type: "custom_message", ...message });
    if (triggerTurn) handlers.agent_settled({ aborted: false });
  }
  const membership = {
    pi: { on, sendMessage },
    context: { isIdle: () => true, sessionManager: { getSessionFile() {}, getEntries: () => entries } },
    line: { connected: true },
    profile: { position: "member" },
    on,
    onPush: on,
    untilEnd() {},
    guarded: (run) => run(),
    tell: (_, input) => reader.confirmed.push(...input().ids),
  };
  new Inbox(membership, { activity: "idle", settled() {} });
  return Object.assign(reader, { push: (id, wakes) => handlers.messages([{ id, wakes, content: id }]) });
}

test.each([true, false])("what pi cannot store is tried ever more slowly, until it can (wakes: %s)", (wakes) => {
  const reader = onFullDisk();
  const pauses = () => reader.tries.slice(1).map((at, index) => at - reader.tries[index]);
  reader.push("a", wakes);
  vi.advanceTimersByTime(60_000);
  reader.push("b", wakes);
  expect(reader.confirmed).toEqual([]);
  reader.isFull = false;
  vi.advanceTimersByTime(600_000);
  expect(pauses()).toEqual([200, 400, 800, 1600, 3200, 6400, 12_800, 25_600, 30_000]);
  expect(reader.confirmed).toEqual(["a", "b"]);

  Object.assign(reader, { isFull: true, tries: [] }).push("c", wakes);
  vi.advanceTimersByTime(500);
  expect(pauses()).toEqual([200]);
});
