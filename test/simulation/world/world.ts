import { Faults } from "../faults.ts";
import { Record } from "../record.ts";
import { Server } from "../server.ts";
import { Computer } from "./computer.ts";
import { Dice } from "./dice.ts";
import { Disk } from "./disk.ts";
import { Timeline } from "./timeline.ts";

const never = () => new Promise(() => {});
/** A job that throws is only news for its actor, and may be tried again with success. */
const typeErrors = /Cannot (read|destructure)|is not (a function|iterable)/;

/** All that one seed happens in. */
export class World {
  time = new Timeline();
  computer = new Computer(this);
  disk = new Disk(this);
  record = new Record(this);
  repositories = new Map();
  /** The humans' sessions, whether or not a pi runs them now. */
  sessions = [];
  server = null;
  whenServerIsUp = [];
  /** The faults have stopped, and everybody only finishes what they began. */
  isCalm = false;
  /** The disk of the repositories and the slots is full. The database lies on another. */
  gitHasNoRoom = false;
  /** A scene that plays the towers itself puts its own model here. */
  deskMind;
  failure = null;
  #files = new Map();
  #names = 0;

  constructor(seed, counts, trace) {
    this.dice = new Dice(seed);
    this.counts = counts;
    this.trace = trace;
    this.faults = new Faults(this);
  }

  say(who, what) {
    this.trace?.push(`${(this.time.now / 1000).toFixed(3).padStart(9)}  ${who.padEnd(14)} ${what}`);
  }

  fail(invariant, what) {
    this.failure ??= { invariant, what };
    this.say("VIOLATION", `${invariant}: ${what}`);
  }

  newName(prefix) {
    return `${prefix}${++this.#names}`;
  }

  fileAt(path) {
    if (!this.#files.has(path)) this.#files.set(path, { path, entries: [], calls: [], lastWords: "" });
    return this.#files.get(path);
  }

  modelCalls() {
    return [...this.#files.values()].reduce((sum, { calls }) => sum + calls.length, 0);
  }

  pis() {
    return this.computer.all(({ pi }) => pi).map(({ pi }) => pi);
  }

  piOf(id) {
    return this.pis().find((pi) => pi.id === id);
  }

  /** The committed actors of some charts that have not ended. */
  living(...charts) {
    return [...this.disk.actors.values()].filter(({ chart, ended }) => !ended && charts.includes(chart));
  }

  startServer() {
    const process = this.computer.spawn("server");
    const start = () => {
      this.say("server", "starts");
      this.disk.rollBack();
      this.server = new Server(this, process);
      this.server.start();
      for (const run of this.whenServerIsUp.splice(0)) run();
    };
    this.time.after(0, start, process);
  }

  killServer() {
    const { server } = this;
    if (!server) return;
    this.server = null;
    this.computer.kill(server.process);
    // Longer than a git command that it had begun.
    this.time.after(this.dice.between(50, 5000), () => this.startServer(), null);
  }

  /** Asked before and after a commit, and before a frame or a job's act. Once it is killed, its code has no effect. */
  serverSurvives() {
    if (this.server) this.faults.serverActs();
    return this.server !== null;
  }

  /** The server has something done. Once begun it happens, whether or not the server lives to hear of it. */
  outside(ms, work) {
    if (!this.serverSurvives()) return never();
    const { process } = this.server;
    return new Promise((resolve) => {
      const happen = () => {
        const result = work();
        this.time.after(0, () => resolve(result), process);
      };
      this.time.after(ms, happen, null);
    });
  }

  committed(actors, steps) {
    for (const step of steps) {
      const { chart, name } = this.disk.actors.get(step.actor);
      this.counts.step(chart, step);
      const reason = step.detail?.reason ?? step.detail?.hold?.text ?? "";
      if (typeErrors.test(reason)) this.fail("no unexpected error", `${name} was told: ${reason}`);
      if (!this.trace) continue;
      const entered = step.to.filter((state) => !step.from.includes(state));
      const outcome = step.refusal
        ? ` refused: ${step.refusal.code}`
        : entered.length > 0
          ? ` → ${entered.join(", ")}`
          : "";
      const detail = step.detail ? `  ${JSON.stringify(step.detail).slice(0, 120)}` : "";
      this.say("journal", `${chart} ${name} (${step.actor}): ${step.event}${outcome}${detail}`);
    }
    this.record.committed(actors);
  }
}
