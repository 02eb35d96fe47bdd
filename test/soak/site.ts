import { Client } from "../../src/protocol/client.ts";
import { dial } from "../../src/protocol/dial.ts";
import { Computer } from "../link/computer.ts";
import { sleep } from "./tally.ts";

/** Short enough for a run to see records come and go. */
const keepMinutes = 1.5;

const config = {
  keepDays: keepMinutes / 1440,
  limits: { journalRows: 2000, historyRows: 100 },
  board: { keepEndedMinutes: keepMinutes },
  link: { runsPerHour: 1000 },
  towerRuns: { keep: 5 },
  reaper: { afterMinutes: 0.1 },
  queue: { desktop: false },
  breakers: { exchanges: null, spawns: null },
  budget: { dailyUsd: null },
};

/** One computer of the soak. Its boss stays connected through every fault, and never starts a server. */
export class Site extends Computer {
  hands = [];
  /** Subagents' answers wait for this. */
  childMayAnswer = Promise.resolve();

  constructor(name) {
    super(name, { config });
    this.model.requests = { push() {} };
  }

  async stayConnected() {
    this.boss = new Client();
    const hello = () => ({ pid: process.pid, cwd: this.home, env: this.env });
    for (;;) {
      await dial(this.paths.socket, this.boss, hello).then(
        (line) => line.closed,
        () => {},
      );
      await sleep(100);
    }
  }

  /** A stream that starts over with each server. */
  async follow(command, input, onItem) {
    for (;;) {
      await this.boss.request(command, input, { onItem }).catch(() => {});
      await sleep(100);
    }
  }

  /** Returns the function that lets them answer again. */
  holdChildren() {
    const { promise, resolve } = Promise.withResolvers();
    this.childMayAnswer = promise;
    return resolve;
  }

  async serverPid() {
    return (await this.ask("status")).pid;
  }
}
