import { setTimeout as sleep } from "node:timers/promises";

export { sleep };

/** The run's counts, and what went wrong in it. */
export class Tally {
  counts = new Map();
  failures = [];
  isOver = false;
  #started = Date.now();
  #loops = [];

  /** `records` is a folder on another disk, which is kept after a failure. */
  constructor(records) {
    this.records = records;
  }

  count(what, by = 1) {
    this.counts.set(what, (this.counts.get(what) ?? 0) + by);
  }

  stamp(line) {
    return `${((Date.now() - this.#started) / 1000).toFixed(1).padStart(6)} s  ${line}`;
  }

  say(line) {
    console.log(this.stamp(line));
  }

  fail(line) {
    this.failures.push(line);
    this.say(`FAILED: ${line}`);
  }

  /** Runs `work` again and again, with a pause between, until the run is over. */
  every(ms, work) {
    const loop = async () => {
      for (await sleep(ms); !this.isOver; await sleep(ms)) await work().catch((error) => this.fail(error.stack));
    };
    this.#loops.push(loop());
  }

  async end() {
    this.isOver = true;
    await Promise.race([Promise.all(this.#loops), sleep(patienceMs)]);
  }
}

/** An agent's slowest retry is a minute. */
const patienceMs = 120_000;

/** Asks until `missing` names nothing. A killed or stopped process sends no event to wait on. */
export async function untilNothing(missing, ms = patienceMs) {
  let last = "an answer";
  const late = sleep(ms).then(() => "late");
  for (;;) {
    const found = await Promise.race([missing().catch((error) => error.message), late]);
    if (found === "late") throw new Error(`after ${ms / 1000} s, still missing: ${last}`);
    if (!found) return;
    last = found;
    await sleep(300);
  }
}

/** What a full disk makes a command answer. Such a request was not acknowledged. */
export const refusedByDisk = ({ message }) => /disk|ENOSPC|No space left/i.test(message);
