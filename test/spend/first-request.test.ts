import { EventEmitter } from "node:events";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test } from "vitest";
import { keepTurns } from "../../extension/fleet/turns.ts";

/** A pi that starts while somebody is held. Returns whether its first request has gone out after an event. */
function startingPi() {
  const events = new EventEmitter();
  const on = events.on.bind(events);
  keepTurns({
    mayBeHeld: true,
    pi: { on },
    context: {},
    line: { isStopped: () => false },
    on,
    onPush: on,
    untilEnd() {},
  });
  const request = events
    .listeners("turn_start")[0]()
    .then(() => true);
  return (event, data) => {
    events.emit(event, data);
    return Promise.race([request, nextTick(false)]);
  };
}

test("a first request waits for a server that another pi is starting, and not for one that cannot start", async () => {
  const isOutAfter = startingPi();
  expect(await isOutAfter("down", { code: "no-server" })).toBe(false);
  expect(await isOutAfter("hold", null)).toBe(true);
  expect(await startingPi()("down", { code: "start-failed" })).toBe(true);
});
