import { ScriptedModel } from "../../src/demo/scripted-model.ts";
import { Changes } from "./changes.ts";

export const say = (text) => ({ say: text });
export const call = (tool, args = {}) => ({ calls: [{ tool, args }] });
/** Several calls in one assistant message. */
export const together = (...turns) => ({ calls: turns.flatMap((turn) => turn.calls) });
export const bash = (command) => call("bash", { command });
export const plan = (graph = "single-loop") => call("todo", { action: "create", subject: "Plan", metadata: { graph } });

/** A step that holds the model's answer until the test opens it. `reached` resolves with the request. */
export function gate(turn = say("ok")) {
  const [reached, opened] = [Promise.withResolvers(), Promise.withResolvers()];
  const step = async (request) => {
    reached.resolve(request);
    await opened.promise;
    return turn;
  };
  return Object.assign(step, { reached: reached.promise, open: opened.resolve });
}

const marker = /<script (\d+)>/g;

/**
 * The scripted model of one test. `script(...steps)` returns a marker to put in a prompt, task or message.
 * A pi follows the newest marker in its user messages, a step for each answer, and then says "ok".
 */
export class TestModel {
  requests = [];
  /** Answers requests that no script covers. */
  otherwise = (_request) => say("ok");
  #scripts = [];
  #changes = new Changes();
  server = new ScriptedModel((request) => {
    this.requests.push(request);
    this.#changes.notify();
    return this.#turnFor(request);
  });

  /** A step is a turn, or a function from the request to one. */
  script(...steps) {
    return `<script ${this.#scripts.push(steps) - 1}>`;
  }

  /** The first request that fits: a predicate, or a text that one of its messages holds. */
  request(fits) {
    const test = typeof fits === "string" ? ({ messages }) => messages.some(({ text }) => text.includes(fits)) : fits;
    return this.#changes.until(
      () => this.requests.find(test),
      () => `a model request with ${fits}`,
    );
  }

  #turnFor(request) {
    const { messages } = request;
    const start = messages.findLastIndex(({ role, text }) => role === "user" && text.match(marker));
    const script = start >= 0 ? this.#scripts[[...messages[start].text.matchAll(marker)].at(-1)[1]] : [];
    const step = script[messages.slice(start).filter(({ role }) => role === "assistant").length] ?? this.otherwise;
    return typeof step === "function" ? step(request) : step;
  }
}
