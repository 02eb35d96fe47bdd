import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Depot } from "../train/depot.ts";
import { refusedByDisk, untilNothing } from "./tally.ts";

/** A repository whose trains never rest. Every other car is bad, so that the histories of failures fill too. */
export class Railway {
  #depot;
  #tally;
  #acknowledged = [];

  constructor(site, tally) {
    this.#tally = tally;
    // On another disk, so that the list of passed commits is whole whatever happens.
    const passed = join(tally.records, `passed-${site.name}`);
    writeFileSync(passed, "");
    symlinkSync(passed, join(site.home, "passed"));
    this.#depot = new Depot(site, { departAfterSeconds: 5 });
  }

  run(random) {
    let count = 0;
    this.#tally.every(3000, async () => {
      const branch = `${random() < 1 / 2 ? "bad" : "good"}-${count++}`;
      try {
        await this.#depot.add(this.#depot.branches({ [branch]: { [branch]: branch } }));
        this.#acknowledged.push(branch);
      } catch (error) {
        if (!refusedByDisk(error) && !error.message.includes("fast-import")) throw error;
      }
    });
  }

  /** Does what the boss would, once the disk has room again. */
  async attend() {
    const { net } = this.#depot;
    for (const { id, options } of await net.ask("queue")) {
      if (options.includes("Seen")) await net.ask("queue.answer", { id, answer: "Seen" }).catch(() => {});
    }
    for (const { id, position, attention } of await net.ask("actor.ls")) {
      if (position !== "train" || !attention) continue;
      // A check that two restarts have cut short may be what brings the server down.
      if (attention.text.includes("twice (the server restarted)")) this.#tally.say(`retrying: ${attention.text}`);
      else this.#tally.fail(`a train called the boss: ${attention.text}`);
      this.#tally.count("held trains that the boss retried");
      await net.ask("actor.send", { who: id, event: "retry" }).catch(() => {});
    }
  }

  async audit() {
    const [depot, tally] = [this.#depot, this.#tally];
    await untilNothing(async () => {
      const { cars, trains } = await depot.request("status");
      const open = cars.filter(({ state }) => state === "waiting" || state === "riding");
      if (trains.some(({ hold }) => hold)) await this.attend();
      return open.length > 0 && `a verdict on ${open.map(({ branch }) => branch)}`;
    }, 60_000).catch((error) => tally.fail(error.message));
    const landed = depot.files();
    const wrong = {
      "unchecked commits landed": depot.unchecked(),
      "bad cars landed": landed.filter((name) => name.startsWith("bad")),
      "good cars that did not land": this.#acknowledged.filter(
        (name) => name.startsWith("good") && !landed.includes(name),
      ),
      "changes left in the checkout": depot.git("status", "--porcelain").split("\n").filter(Boolean),
    };
    tally.count("cars acknowledged", this.#acknowledged.length);
    tally.count("cars landed", landed.length);
    for (const [what, found] of Object.entries(wrong)) {
      tally.count(what, found.length);
      if (found.length > 0) tally.fail(`${what} on ${depot.net.name}: ${found}`);
    }
  }
}
