/** How often each strikes where it can, in a seed that has it at all. */
const rates = {
  "lost frame": 0.015,
  "late frame": 0.04,
  "repeated frame": 0.04,
  "model fails": 0.06,
  "launch fails": 0.15,
  "pi hangs at its start": 0.15,
  "pi ignores SIGTERM": 0.3,
  "git fails": 0.01,
  "slow git": 0.04,
  "flaky check": 0.25,
  "broken check": 0.2,
  "failed deploy": 0.4,
  "hosted check fails": 0.4,
  "push unanswered": 0.4,
};

/** Faults that come at a moment of their own. Each returns what it did, or nothing if it could not strike. */
const blows = {
  "server crash"(world) {
    const { server } = world;
    world.killServer();
    return server && "kill -9";
  },
  "sb stop"({ server }) {
    server?.run(() => server.stop());
    return server && "and sb up";
  },
  "full disk"({ disk, dice, time }) {
    const ms = dice.between(1, 4000);
    disk.full = dice.chance(0.25) ? "write" : "commit";
    time.after(ms, () => Object.assign(disk, { full: null }), null);
    return `each ${disk.full} fails for ${ms} ms`;
  },
  "git's disk is full"(world) {
    if (world.gitHasNoRoom) return undefined;
    const ms = world.dice.between(1, 20_000);
    world.gitHasNoRoom = true;
    world.time.after(ms, () => Object.assign(world, { gitHasNoRoom: false }), null);
    return `for ${ms} ms`;
  },
  "agent dies"({ computer, dice }) {
    const process = dice.pick(computer.all(({ pi, holdsSlot }) => pi || holdsSlot));
    computer.kill(process);
    return process?.name;
  },
  "tab is closed"({ computer, dice }) {
    const tab = dice.pick(computer.all((process) => process.tab))?.tab;
    for (const process of computer.all((process) => tab && process.tab === tab)) computer.kill(process);
    return tab;
  },
  "clock jumps"({ time, dice }) {
    const ms = dice.chance(0.3) ? -dice.between(100, 120_000) : dice.between(1000, 200_000_000);
    time.offset += ms;
    return `by ${ms / 1000} s`;
  },
  "actor crashes"(world) {
    const { dice, server, disk } = world;
    const living = [...disk.actors.values()].filter(({ ended }) => !ended);
    const target = dice.pick(living.sort((a, b) => b.seq - a.seq).slice(0, 4));
    const times = dice.pick([1, 3, 4]);
    if (!target || !server || disk.full) return undefined;
    server.crashActor(target.id, times);
    return `${target.name}, ${times} times`;
  },
};

export const faultKinds = [...Object.keys(blows), ...Object.keys(rates)];

/** Each seed has only some kinds of fault: with all at once, nothing would get far enough to go wrong in a new way. */
export class Faults {
  #world;
  #rates;
  #blows;
  /** Blows that wait for the server to act so many more times. */
  #coming = [];

  constructor(world) {
    const { dice } = world;
    this.#world = world;
    this.#rates = new Map(Object.entries(rates).filter(() => dice.chance(0.3)));
    this.#blows = [
      "server crash",
      "server crash",
      "full disk",
      "git's disk is full",
      "agent dies",
      "actor crashes",
      ...Object.keys(blows),
    ].filter(() => dice.chance(0.35));
  }

  /** For a scene, which causes its own. */
  forswear() {
    this.#rates.clear();
  }

  strikes(kind) {
    const rate = this.#rates.get(kind);
    if (!rate || this.#world.isCalm || !this.#world.dice.chance(rate)) return false;
    this.count(kind);
    return true;
  }

  /** Most blows are timed by the server's own acts, since between those there is little to break. */
  plan() {
    const { dice, time } = this.#world;
    const kind = dice.pick(this.#blows);
    if (!kind) return;
    if (dice.chance(0.2)) time.after(dice.between(1, 3000), () => this.#strike(kind), null);
    else this.#coming.push({ kind, acts: dice.below(40) });
  }

  serverActs() {
    for (const blow of this.#coming) {
      if (blow.acts-- !== 0) continue;
      // These two can come in the middle of the server's code.
      if (blow.kind === "server crash" || blow.kind === "full disk") this.#strike(blow.kind);
      else this.#world.time.after(0, () => this.#strike(blow.kind), null);
    }
  }

  #strike(kind) {
    const what = !this.#world.isCalm && blows[kind](this.#world);
    if (what) this.count(kind, what);
  }

  count(kind, what) {
    this.#world.counts.fault(kind);
    this.#world.say("FAULT", what ? `${kind}: ${what}` : kind);
  }
}
