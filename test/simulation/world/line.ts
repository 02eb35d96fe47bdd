import { Client } from "../../../src/protocol/client.ts";
import { commands } from "../../../src/protocol/commands/index.ts";
import { decode } from "../../../src/protocol/frames.ts";

const passingRefusals = new Set(["no-server", "failed", "not-saved", "crashed", "restarting", "held", "stopping"]);

/** A call that waits is told from another by its id, so only one that has lost its socket is sent twice. */
const mayRepeat = ({ command }) => command !== "hello" && !commands[command]?.waits;

/** One socket. Frames keep their order, but can be late or come twice; a cut loses those that are under way. */
class Socket {
  bufferedAmount = 0;
  #world;
  #listeners = {};
  #up;
  #down;
  #isCut = false;
  isOpen = true;

  constructor(world, process, client) {
    this.#world = world;
    this.#up = { owner: world.server.process, at: 0, ...this.#serverEnd() };
    this.#down = { owner: process, at: 0, ...client };
    this.name = process.name;
  }

  #serverEnd = () => ({ received: (bytes) => this.#listeners.message(bytes), closed: () => this.#listeners.close() });

  /** The server's end has as much of ws's interface as a `Connection` uses. */
  on(name, listener) {
    this.#listeners[name] = listener;
  }

  send(bytes) {
    if (this.#world.serverSurvives()) this.#carry(this.#down, bytes);
  }

  terminate() {
    this.#up.received = () => {};
    this.close();
  }

  sendUp(bytes) {
    this.#carry(this.#up, bytes);
  }

  /** Each end hears of it in its own time, behind the frames that were sent to it. */
  close() {
    if (!this.isOpen) return;
    this.isOpen = false;
    for (const end of [this.#up, this.#down]) this.#arrive(end, end.closed);
  }

  cut() {
    this.#isCut = true;
    this.close();
  }

  #carry(end, bytes) {
    const { faults } = this.#world;
    if (!this.isOpen) return;
    if (faults.strikes("lost frame")) return this.cut();
    const deliver = () => this.#isCut || end.received(bytes);
    this.#arrive(end, deliver);
    if (faults.strikes("repeated frame") && mayRepeat(decode(bytes))) this.#arrive(end, deliver);
  }

  #arrive(end, run) {
    const { time, dice, faults } = this.#world;
    const ms = faults.strikes("late frame") ? dice.between(20, 8000) : dice.below(3);
    end.at = Math.max(end.at, time.now + ms);
    time.after(end.at - time.now, run, end.owner);
  }
}

/** The product's own client on a socket that comes back by itself, as a standing line does. */
export class Line {
  client = new Client();
  connected = false;
  /** For good: its pi works on outside the net. */
  isRefused = false;
  /** Calls that have no answer yet. */
  open = new Set();
  #world;
  #process;
  #owner;
  #socket;
  #isClosed = false;
  #failures = 0;

  /** `owner` has `hello()`, and may have `onWelcome(welcome)` and `onDown(refusal, lasting)`. */
  constructor(world, process, owner) {
    this.#world = world;
    this.#process = process;
    this.#owner = owner;
    process.atExit.push(() => this.close());
    world.time.after(world.dice.between(1, 300), () => this.#dial(), process);
  }

  isStopped() {
    return false;
  }

  /** Resolves with `{ result }` or `{ refusal }`. */
  async call(command, input, options, caller = this.client) {
    const world = this.#world;
    const call = { command };
    this.open.add(call);
    if (world.trace) world.say(this.#process.name, `calls ${command} ${JSON.stringify(input)}`);
    try {
      return await caller.call(command, input, options);
    } catch (refusal) {
      world.say(this.#process.name, `${command} is refused: ${refusal.message}`);
      if (refusal.code === "unknown-command") world.fail("no unexpected error", refusal.message);
      return { refusal };
    } finally {
      this.open.delete(call);
    }
  }

  close() {
    this.#isClosed = true;
    this.connected = false;
    this.#socket?.close();
  }

  #dial() {
    const world = this.#world;
    if (this.#isClosed) return;
    if (!world.server) return void world.whenServerIsUp.push(() => this.#dialLater());
    const socket = new Socket(world, this.#process, {
      received: (bytes) => this.#isClosed || this.client.received(bytes),
      closed: () => {
        this.connected = false;
        this.client.closed();
        this.#dialLater();
      },
    });
    this.#socket = socket;
    world.server.accept(socket);
    this.client
      .opened((bytes) => socket.sendUp(bytes), { ...this.#owner.hello(), pid: this.#process.pid })
      .then(
        (welcome) => {
          this.#failures = 0;
          this.connected = true;
          this.#owner.onWelcome?.(welcome);
        },
        (refusal) => {
          world.say(this.#process.name, `its hello is refused: ${refusal.message}`);
          socket.close();
          if (passingRefusals.has(refusal.code)) return;
          this.isRefused = true;
          this.close();
          this.#owner.onDown?.(refusal, true);
        },
      );
  }

  #dialLater() {
    const { time, dice } = this.#world;
    const ms = Math.min(50 * 4 ** this.#failures++, 30_000) * (1 + dice.fraction());
    time.after(Math.round(ms), () => this.#dial(), this.#process);
  }
}
