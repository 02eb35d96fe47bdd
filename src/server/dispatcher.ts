import { bounded } from "../../actors/bounded.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Command, CommandTable } from "../protocol/command.ts";
import { describeIssues } from "../protocol/fields.ts";
import type { RequestFrame, ServerFrame } from "../protocol/frames.ts";
import type { Call, Caller, Handler } from "./handler.ts";
import { RateLimit } from "./rate-limit.ts";

const receiptsKept = 20_000;

function forbidden(name: string, { cli, tool, callers }: Command, { role }: Caller): Refusal {
  const label = cli ? `sb ${cli.words}` : (tool?.name ?? name);
  const you = role === "outsider" ? "you are outside the net" : `you are ${role === "boss" ? "the" : "a"} ${role}`;
  const remedy = callers.includes("boss") && callers.length === 1 ? " Ask the boss to run it." : "";
  return new Refusal("forbidden", `${label} is only for: ${callers.join(", ")}; ${you}.${remedy}`);
}

interface Line {
  /** A request can be cancelled from the first call on. */
  signal(): AbortSignal;
  send(frame: ServerFrame): void;
}

/** One getter for all calls: with one each, V8 would make every call a slow dictionary. */
const signalOnDemand = {
  enumerable: true,
  get(this: { line: Line }): AbortSignal {
    return this.line.signal();
  },
};

const withSignal = (call: Omit<Call<unknown, unknown>, "signal"> & { line: Line }): Call<unknown, unknown> =>
  Object.defineProperty(call, "signal", signalOnDemand) as typeof call & { signal: AbortSignal };

/** Runs requests: checks who may call, validates the input, runs the handler, and waits for the commit. */
export class Dispatcher {
  readonly #runtime: Runtime;
  readonly #commands: ReadonlyMap<string, Command>;
  readonly #handlers = new Map<string, Handler>();
  readonly #rateLimit: RateLimit;
  /** The results of recent requests, so that one which is sent again takes effect once. */
  readonly #receipts: Collection<{ result: unknown }>;
  /** Set while the server stops: only agents' own reports and reads are still taken. */
  stopping = false;
  /** Stands before every handler, so that a request can be answered by another computer. */
  detour = (_request: RequestFrame, call: Call<unknown, unknown>, handler: Handler): unknown => handler.run(call);
  /** Hears who is about to change something, as opposed to looking. */
  beforeChange = (_caller: Caller): void => {};

  constructor(runtime: Runtime, commands: CommandTable, requestsPerSecond: number) {
    this.#runtime = runtime;
    this.#commands = new Map(Object.entries(commands));
    this.#rateLimit = new RateLimit(requestsPerSecond);
    this.#receipts = bounded(runtime.collection("receipt"), receiptsKept);
  }

  handle(handlers: Readonly<Record<string, Handler<never, unknown, unknown>>>): void {
    for (const [name, handler] of Object.entries(handlers)) this.#handlers.set(name, handler as Handler);
  }

  async run(request: RequestFrame, caller: Caller, line: Line): Promise<ServerFrame> {
    const { id } = request;
    const { transaction } = this.#runtime;
    const { command, handler, input } = this.#admit(request, caller);
    if (!command.repeatable) this.beforeChange(caller);
    const receipt = command.repeatable ? null : `${caller.sender.id}/${id}`;
    const call = withSignal({
      input,
      caller,
      line,
      send: (item) => line.send({ id, item, ...(request.text && { text: handler.line?.(item) ?? "" }) }),
      finish: (work) => transaction.atomically(() => this.#once(receipt, work)),
    });
    let result: unknown;
    try {
      result = call.finish(() => this.detour(request, call, handler));
      if (result instanceof Promise) {
        line.signal();
        result = await result;
      }
    } finally {
      // A refusal is journalled too, and a read may have seen what is not on disk yet.
      await transaction.committed();
    }
    if (!request.text) return { id, result };
    return { id, result: request.text === "only" ? null : result, text: handler.text?.(result, call) ?? "" };
  }

  #admit(request: RequestFrame, caller: Caller): { command: Command; handler: Handler; input: unknown } {
    const command = this.#commands.get(request.command);
    const handler = this.#handlers.get(request.command);
    if (!command || !handler) {
      throw new Refusal(
        "unknown-command",
        `the server has no command ${request.command.slice(0, 60)}. After an upgrade, run: sb restart`,
      );
    }
    if (caller.role !== "boss") this.#rateLimit.count(caller.actor?.id ?? "outsider");
    if (!command.callers.includes(caller.role)) throw forbidden(request.command, command, caller);
    if (this.stopping && !command.repeatable)
      throw new Refusal("stopping", "the server is stopping. Try again after sb up.");
    const parsed = command.input.safeParse(request.input);
    if (!parsed.success) throw new Refusal("usage", describeIssues(parsed.error));
    return { command, handler, input: parsed.data };
  }

  #once<Output>(receipt: string | null, work: () => Output): Output {
    if (!receipt) return work();
    const stored = this.#receipts.get(receipt);
    if (stored) return stored.result as Output;
    const result = work();
    if (result instanceof Promise) return result;
    this.#receipts.put(receipt, { result });
    return result;
  }
}
