import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Changes } from "./changes.ts";

export const root = join(import.meta.dirname, "..", "..");
export const piCli = join(root, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js");

export const textOf = ({ content }) =>
  typeof content === "string" ? content : content.map(({ text }) => text ?? "").join("");

/** The entries of one of pi's session files. */
export const readSession = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A real pi in RPC mode. */
export class Pi {
  /** Every record that it has printed. */
  events = [];
  stderr = "";
  /** Its actor's id, once `net.pi()` has seen it join. */
  id;
  #changes = new Changes();
  #count = 0;

  constructor({ cwd, env, args = [] }) {
    this.process = spawn(process.execPath, [piCli, "--mode", "rpc", ...args], { cwd, env });
    this.exited = once(this.process, "exit");
    this.process.stdin.on("error", () => {});
    this.process.stderr.on("data", (data) => {
      this.stderr += data;
    });
    let rest = "";
    // Not readline, which also splits at the Unicode line separators that JSON strings may hold.
    this.process.stdout.setEncoding("utf8").on("data", (data) => {
      const lines = (rest + data).split("\n");
      rest = lines.pop();
      this.events.push(...lines.map((line) => JSON.parse(line)));
      this.#changes.notify();
    });
  }

  get pid() {
    return this.process.pid;
  }

  /** The first record from index `from` on that fits. */
  event(fits, from = 0) {
    return this.#changes.until(
      () => this.events.slice(from).find(fits),
      () => `pi to print ${fits}\n${this.stderr}${JSON.stringify(this.events.slice(-3))}`,
    );
  }

  write(record) {
    this.process.stdin.write(`${JSON.stringify(record)}\n`);
  }

  async rpc(type, fields = {}) {
    const id = String(this.#count++);
    this.write({ id, type, ...fields });
    const response = await this.event((event) => event.type === "response" && event.id === id);
    if (!response.success) throw new Error(response.error);
    return response.data;
  }

  /** Prompts it and waits until the run has settled. Returns the run's tool results, in order. */
  async run(message) {
    const from = this.events.length;
    await this.rpc("prompt", { message, streamingBehavior: "followUp" });
    const prompted = await this.event(
      (event) => event.type === "message_end" && textOf(event.message) === message,
      from,
    );
    const start = this.events.indexOf(prompted);
    const settled = await this.event(({ type }) => type === "agent_settled", start);
    return this.events
      .slice(start, this.events.indexOf(settled))
      .filter(({ type, message }) => type === "message_end" && message.role === "toolResult")
      .map(({ message }) => ({
        tool: message.toolName,
        text: textOf(message),
        isError: message.isError,
        details: message.details,
      }));
  }

  /** Types a `/boss` line, and returns what pi showed. */
  async boss(words = "") {
    const from = this.events.length;
    await this.rpc("prompt", { message: `/boss ${words}`.trim() });
    return (await this.event(({ method }) => method === "notify", from)).message;
  }

  /** Waits for a Straw Boss message that holds the text, and returns all of it. */
  async received(text) {
    const fits = ({ type, message }) =>
      type === "message_end" && message.role === "custom" && textOf(message).includes(text);
    return textOf((await this.event(fits)).message);
  }

  async sessionFile() {
    return (await this.rpc("get_state")).sessionFile;
  }

  /** On purpose, as closing its input does. */
  async quit() {
    this.process.stdin.end();
    await this.exited;
  }

  async kill(signal = "SIGKILL") {
    this.process.kill(signal);
    await this.exited;
  }
}
