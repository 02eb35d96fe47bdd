import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { Runtime } from "../../actors/runtime/runtime.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { SqliteStore } from "../../src/store/sqlite-store.ts";

/** A clock that moves only when the test says so. */
function manualClock() {
  const timers = new Set();
  let now = 1_000_000;
  return {
    now: () => now,
    endOfTick: setImmediate,
    after(ms, run) {
      const timer = { at: now + ms, run };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    advance(ms) {
      now += ms;
      for (const timer of [...timers].filter(({ at }) => at <= now)) if (timers.delete(timer)) timer.run();
    },
    forgetTimers: () => timers.clear(),
  };
}

/** The real runtime on a real database, in the test's process. Each `open()` is a start of the server. */
export function bareRuntime(charts, { journalRows = 10_000 } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  const clock = manualClock();
  const log = { info() {}, warn() {}, error() {} };
  let database;
  onTestFinished(() => {
    database.close();
    rmSync(folder, { recursive: true });
  });
  return {
    clock,
    database: () => database,
    open() {
      database?.close();
      clock.forgetTimers();
      database = openDatabase(join(folder, "net.db"), netDatabase);
      return new Runtime({ store: new SqliteStore(database, { journalRows }), clock, log }, charts);
    },
  };
}
