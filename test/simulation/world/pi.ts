import { ActivityReporter } from "../../../extension/activity.ts";
import { Inbox } from "../../../extension/inbox.ts";
import { Membership } from "../../../extension/membership.ts";

const exportedToken = () => process.env.STRAW_BOSS_TOKEN;

function emitter() {
  const listeners = {};
  return {
    on(name, listener) {
      listeners[name] = [...(listeners[name] ?? []), listener];
      return () => {};
    },
    emit: (name, ...data) => (listeners[name] ?? []).map((listener) => listener(...data)),
  };
}

/**
 * One pi session around the extension's real membership, inbox and activity reporter. Its `mind(pi, news)` plays the model:
 * it takes one turn, and resolves with true if it wants another.
 */
export class Pi {
  /** The id of its actor, once it has been welcomed. */
  id = null;
  isIdle = true;
  /** What the human has asked of it: functions of the pi, one for each turn. */
  orders = [];
  #events = emitter();
  #news = [];
  #stop = null;
  #hasEnded = false;

  /** `file` is the session file, which outlives the process. */
  constructor(world, process, { file, mind, cwd, name, reason }) {
    Object.assign(this, { world, process, file, mind, cwd });
    process.pi = this;
    const api = { on: this.#events.on, sendMessage: (...message) => this.#append(...message) };
    const context = {
      cwd,
      mode: "rpc",
      isIdle: () => this.isIdle,
      abort: () => this.abort(),
      shutdown: () => world.computer.kill(process),
      sessionManager: {
        getEntries: () => file.entries,
        getSessionId: () => file.path,
        getSessionName: () => name,
        getSessionFile: () => undefined,
      },
    };
    world.time.as(process, () => {
      process.inheritedToken = "";
      this.membership = new Membership(api, context, {}, reason);
      new Inbox(this.membership, new ActivityReporter(this.membership));
    });
    this.line = this.membership.line;
    this.membership.on("welcome", () => {
      this.token = exportedToken();
      this.id = this.token.split(".")[0];
      this.#start();
    });
  }

  get profile() {
    return this.membership.profile;
  }

  call(command, input, options) {
    return this.line.call(command, input, options, this.membership);
  }

  /** A call that Escape ends. */
  wait(command, input) {
    this.#stop.controller ??= new AbortController();
    return this.call(command, input, { signal: this.#stop.controller.signal });
  }

  /** The human types a prompt. */
  order(...orders) {
    this.orders.push(...orders);
    this.world.time.after(0, () => this.id && this.#start(), this.process);
  }

  abort() {
    if (!this.#stop) return;
    this.#stop.aborted = true;
    this.#stop.controller?.abort(new Error("aborted"));
  }

  async showingDialog(title, work) {
    this.#events.emit("ui_prompt_start", { title });
    await work();
    this.#events.emit("ui_prompt_end");
  }

  /** Its process goes on with another session. */
  end() {
    this.#hasEnded = true;
    this.membership.end();
  }

  #start() {
    if (this.isIdle && this.orders.length > 0 && !this.#hasEnded) void this.#run();
  }

  async #run() {
    const { time, dice, faults } = this.world;
    const { emit } = this.#events;
    const signal = { aborted: false };
    this.isIdle = false;
    this.#stop = signal;
    emit("agent_start");
    for (let goesOn = true; goesOn; ) {
      emit("turn_start");
      await time.sleep(dice.between(2, 1500), this.process);
      if (this.#hasEnded) return;
      const fails = faults.strikes("model fails");
      const usedTool = !signal.aborted && !fails && (await this.mind(this, this.#news.splice(0)));
      emit("message_end", { message: { role: "assistant", stopReason: fails ? "error" : "stop" } });
      this.file.calls.push(Date.now());
      if (this.world.settings.reportsTurns) this.membership.tell("agent.turn", () => ({ answered: !fails }));
      const turn = { outcome: fails ? "error" : "completed", toolResults: usedTool ? [{}] : [] };
      const answers = emit("turn_end", turn, { signal });
      goesOn = !signal.aborted && !fails && (usedTool || answers.some((answer) => answer?.continue));
    }
    this.isIdle = true;
    this.#stop = null;
    this.orders.length = 0;
    emit("agent_settled", { aborted: signal.aborted });
  }

  #append({ customType, content, details }, { triggerTurn }) {
    this.file.entries.push({ type: "custom_message", customType, details });
    for (const [, kind, id, header, text] of content.matchAll(/^\[sb (\S+) (\S+) (.*)\]\n([\s\S]*?)\n\[sb end/gm)) {
      this.#news.push({ kind, id, header, text });
      this.world.record.read(this, { kind, id, text });
    }
    this.#events.emit("message_end", { message: { role: "custom" } });
    if (triggerTurn && this.isIdle) void this.#run();
  }
}
