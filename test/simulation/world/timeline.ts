class Happening {
  constructor(at, owner, run) {
    this.at = at;
    this.owner = owner;
    this.run = run;
  }

  cancel() {
    this.run = null;
  }

  unref() {
    return this;
  }
}

const nobody = { alive: true };

/** Simulated time. Each happening belongs to a process, and never comes once that has died. */
export class Timeline {
  /** Steady, as timeouts count it. */
  now = 0;
  /** How far the wall clock is from the steady one. A clock jump changes it. */
  offset = Date.UTC(2030, 0, 1);
  /** The process whose code runs now. */
  running = nobody;
  /** The next comes last. */
  #coming = [];
  #watches = new Set();

  wall() {
    return this.now + this.offset;
  }

  after(ms, run, owner = this.running) {
    const happening = new Happening(this.now + ms, owner ?? nobody, run);
    const coming = this.#coming;
    let place = coming.length;
    for (; place > 0 && coming[place - 1].at <= happening.at; place--) coming[place] = coming[place - 1];
    coming[place] = happening;
    return happening;
  }

  /** Runs code of another process at once. */
  as(process, run) {
    const { running } = this;
    this.running = process;
    run();
    this.running = running;
  }

  sleep(ms, owner = this.running) {
    return new Promise((resolve) => this.after(ms, resolve, owner));
  }

  /** Resolves with what `find` finds, right after the happening that brings it about. */
  until(find) {
    return new Promise((resolve) => this.#watches.add({ find, resolve }));
  }

  #look() {
    for (const watch of this.#watches) {
      const found = watch.find();
      if (found && this.#watches.delete(watch)) this.after(0, () => watch.resolve(found), null);
    }
  }

  /** Runs happenings in order until `isOver`. Every promise that one settles has run its course before the next. */
  play(isOver, onError) {
    return new Promise((resolve) => {
      const settled = Promise.resolve();
      const afterPromises = () => process.nextTick(step);
      const step = () => {
        if (this.#watches.size > 0) this.#look();
        let next = this.#coming.pop();
        while (next && !(next.run && next.owner.alive)) next = this.#coming.pop();
        if (!next || isOver()) return resolve();
        this.now = next.at;
        this.running = next.owner;
        try {
          next.run();
        } catch (error) {
          onError(error);
        }
        settled.then(afterPromises);
      };
      step();
    });
  }
}
