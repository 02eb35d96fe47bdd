import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Pi } from "../support/pi.ts";
import { isIn } from "../support/test-net.ts";
import { keepEvidence } from "./evidence.ts";
import { sleep, untilNothing } from "./tally.ts";

function deliveriesIn(file) {
  return readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line) => {
      try {
        return [JSON.parse(line)].filter(({ type }) => type === "custom_message");
      } catch {
        // As pi reads it.
        return [];
      }
    })
    .flatMap(({ content }) => [...content.matchAll(/^\[sb \w+ (m-\w+) .*\n(.*)/gm)])
    .map(([, id, text]) => ({ id, text }));
}

/** One conversation of a real pi, which is resumed whenever its process dies, and audited when it is retired. */
export class Hand {
  isRetiring = false;
  /** Ids of the messages and results that the server has acknowledged or shown for it. */
  #owed = new Set();
  /** What became of its processes, and all that was heard of its messages. */
  #diary = [];
  #site;
  #tally;
  #hasQuit = false;

  constructor(site, name, tally) {
    this.#site = site;
    this.name = name;
    this.#tally = tally;
  }

  async start() {
    this.#spawn(["--name", this.name]);
    // pi writes no file before its first turn.
    await this.pi.run("Hello");
    this.file = await this.pi.sessionFile();
    await untilNothing(() => this.missing());
    void this.#resumeWhenDead();
    return this;
  }

  owe(id, how) {
    this.#owed.add(id);
    this.#note(`${id}: ${how}`);
  }

  /** What keeps it from being in the net. */
  async missing() {
    const view = await this.#site.ask("actor.show", { who: this.id ?? this.name });
    this.id = view.id;
    return view.pid === this.pi.pid && isIn(view, "online") ? null : `${this.name} online (it is ${view.states})`;
  }

  async retire() {
    this.isRetiring = true;
    await untilNothing(async () => {
      const view = await this.#site.ask("actor.show", { who: this.id });
      const isBusy = view.inbox > 0 || view.context.children > 0 || isIn(view, "working");
      return (await this.missing()) ?? (isBusy && `${this.name} at rest (${view.states}; ${view.inbox} unread)`);
    }).catch((error) => this.#tally.fail(error.message));
    this.#hasQuit = true;
    this.#note("told to quit");
    await this.pi.quit();
    await this.#audit();
  }

  #note(line) {
    this.#diary.push(this.#tally.stamp(line));
  }

  #spawn(args) {
    this.#note("pi starts");
    this.pi = new Pi({ cwd: this.#site.project, env: this.#site.env, args });
  }

  async #resumeWhenDead() {
    for (;;) {
      const [, signal] = await this.pi.exited;
      this.#note(`pi ends by ${signal}. ${this.pi.stderr.slice(-400)}`);
      if (this.#hasQuit) return;
      if (signal !== "SIGKILL") this.#tally.count("pis that ended by themselves");
      if (signal !== "SIGKILL") this.#tally.say(`${this.name} ended by itself: ${this.pi.stderr.slice(-400)}`);
      await sleep(1000);
      this.#spawn(["--session", this.file]);
    }
  }

  async #audit() {
    // Taken first: one that is shown later was not yet there to be listed.
    const owed = [...this.#owed];
    const arrived = deliveriesIn(this.file);
    // One that crossed its quitting is not lost: it waits, and its sender has been told.
    const waiting = await this.#site.ask("messages.queued", { who: this.id });
    const known = new Set([...arrived, ...waiting].map(({ id }) => id));
    const lost = owed.filter((id) => !known.has(id));
    const numbers = arrived.flatMap(({ text }) => text.match(/^n(\d+)/)?.[1] ?? []).map(Number);
    const doubled = Math.max(
      arrived.length - new Set(arrived.map(({ id }) => id)).size,
      numbers.length - new Set(numbers).size,
    );
    this.#tally.count("messages found in pis' session files", arrived.length);
    this.#tally.count("messages lost", lost.length);
    this.#tally.count("messages doubled", doubled);
    const isOutOfOrder = numbers.some((n, index) => n < numbers[index - 1]);
    if (lost.length === 0 && doubled === 0 && !isOutOfOrder) return rmSync(this.file);
    const kept = keepEvidence(this.#site, join(this.#tally.records, this.name), {
      file: this.file,
      diary: this.#diary,
      lost,
    });
    this.#tally.fail(
      `${this.name} lacks ${lost.length} messages, has ${doubled} twice, and its order is ${isOutOfOrder ? "wrong" : "right"}.\n${kept}`,
    );
  }
}
