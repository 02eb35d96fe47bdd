/** Processes, and a host whose tabs hold panes. */
export class Computer {
  /** The living ones, by pid. */
  processes = new Map();
  #world;
  #lastPid = 100;

  constructor(world) {
    this.#world = world;
  }

  spawn(name, facts = {}) {
    const pid = ++this.#lastPid;
    const process = { pid, start: String(this.#world.time.now), name, alive: true, atExit: [], ...facts };
    this.processes.set(pid, process);
    return process;
  }

  /** A heavy command, which bears the id of its slot. */
  startCommand(slot) {
    const command = this.spawn("command", { slot });
    this.#world.say(slot, `its command starts as process ${command.pid}`);
    this.#world.record.commandStarted(this.all(({ slot }) => slot).length);
    return command;
  }

  kill(process) {
    if (!process?.alive) return;
    process.alive = false;
    this.processes.delete(process.pid);
    for (const run of process.atExit) run();
  }

  all(matches) {
    return [...this.processes.values()].filter(matches);
  }

  identify(pid) {
    const process = this.processes.get(pid);
    return process ? { pid, start: process.start } : null;
  }

  paneOf({ pid, tab }) {
    return tab ? { host: "tmux:/host", id: `%${pid}`, terminal: String(pid), tabLabel: null } : null;
  }

  /** The `Processes` port. */
  port() {
    const world = this.#world;
    return {
      isAlive: ({ pid }) => this.processes.has(pid),
      end: ({ pid }) => {
        const ms = world.faults.strikes("pi ignores SIGTERM") ? 3000 : world.dice.between(1, 40);
        return world.outside(ms, () => this.kill(this.processes.get(pid)));
      },
    };
  }

  /** The `PaneWorks` port. `start` is the launcher's. */
  panes(start) {
    const world = this.#world;
    const processIn = ({ terminal }) => this.processes.get(Number(terminal));
    return {
      startChild: async (launch, { parent }) => {
        const tab = world.settings.childPanes && world.piOf(parent)?.process.tab;
        return tab ? start(launch, () => {}, tab) : null;
      },
      keep: async () => {},
      close: (pane) => world.outside(2, () => this.kill(processIn(pane))),
      exists: (pane) => world.outside(2, () => processIn(pane) !== undefined),
    };
  }
}
