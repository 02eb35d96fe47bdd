import * as z from "zod";
import type { Grant } from "../../actors/box/ports.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import { groupOf } from "../../actors/runtime/registry.ts";
import { theOperator } from "../../machines/message.ts";
import { type OperateInput, operateSessionChart, type RequestFacts } from "../../machines/operate/session.ts";
import { Refusal } from "../../machines/refusal.ts";
import { pack, unpack } from "../link/crypto/packing.ts";
import type { CommandTable } from "../protocol/command.ts";
import { commands } from "../protocol/commands/index.ts";
import { describeIssues } from "../protocol/fields.ts";
import type { ServerFrame } from "../protocol/frames.ts";
import type { Caller } from "../server/handler.ts";
import type { Net } from "../server/net.ts";
import { RateLimit } from "../server/rate-limit.ts";
import { Secrets, storedLogins } from "./secrets.ts";
import { type Order, type Service, services } from "./services.ts";
import { standingOf } from "./standing.ts";
import { targetOf } from "./target.ts";
import { Terminal } from "./terminal.ts";

const mostOpenRequests = 64;
const namesakesSearched = 30;

const id = z.string().max(64);
/** `key` is the id that the request had on the controller, so that one which is sent again takes effect once. */
const requestSchema = z.object({ id, command: z.string(), input: z.object({ key: id, input: z.unknown() }) });
const frameSchema = z.union([requestSchema, z.object({ cancel: id })]);
type Request = z.output<typeof requestSchema>;

const table: CommandTable = commands;

/** The right that a service needs, unless the policy grants it. */
function lackOf(service: Service | undefined, grant: Grant | null, actor: Actor | undefined): RequestFacts["lacks"] {
  const granted = {
    admin: () => grant?.isAdmin,
    sight: () => actor && grant?.sees(actor),
    control: () => actor && grant?.refusalToOperate(actor) === null,
  };
  const needs = service?.needs ?? "control";
  return needs === "nothing" || granted[needs]() ? null : needs;
}

/** Serves the requests of one open session. Nothing is done, and nothing leaves, unless its chart agrees at that moment. */
export class Operator {
  readonly #net: Net;
  readonly #session: string;
  readonly #who: OperateInput;
  readonly #send: (message: Buffer) => void;
  readonly #secrets = new Secrets();
  readonly #rate: RateLimit;
  readonly #running = new Map<string, AbortController>();
  readonly #terminals = new Map<string, Terminal>();

  constructor(net: Net, session: Actor<OperateInput>, folder: string, send: (message: Buffer) => void) {
    const { environments } = net.core;
    this.#net = net;
    this.#session = session.id;
    this.#who = session.context;
    this.#send = send;
    this.#rate = new RateLimit(net.config.limits.requestsPerSecond);
    const page = { PAGE_TOKEN: new URL(net.page.url).pathname.replaceAll("/", "") };
    for (const environment of [environments.of(), environments.of(folder), page, storedLogins(net.paths.agent)])
      this.#secrets.learn(environment);
  }

  /** Throws if it is no frame. */
  hear(message: Buffer): void {
    const frame = unpack(frameSchema, message);
    if ("cancel" in frame) this.#running.get(frame.cancel)?.abort();
    else if (!this.#running.has(frame.id)) void this.#answer(frame);
  }

  mailChanged(agent: string): void {
    this.#terminals.get(agent)?.redraw(true);
  }

  /** Returns whether the session is still open. */
  check(): boolean {
    const { runtime } = this.#net.core;
    const { facts } = standingOf(this.#net, this.#who);
    runtime.transaction.insist(() => runtime.tell(operateSessionChart, this.#session, { type: "check", facts }));
    const session = runtime.actors.of(operateSessionChart, this.#session);
    return session?.ended === false && session.context.rights === facts.rights;
  }

  close(): void {
    for (const request of this.#running.values()) request.abort();
  }

  async #answer(request: Request): Promise<void> {
    const { id } = request;
    const life = new AbortController();
    this.#running.set(id, life);
    try {
      const result = (await this.#serve(request, life)) ?? null;
      if (life.signal.reason instanceof Refusal) throw life.signal.reason;
      this.#reply({ id, result });
    } catch (error) {
      if (!(error instanceof Refusal)) this.#net.core.runtime.log.error({ err: error }, "an operator's request failed");
      const { code, message } =
        error instanceof Refusal ? error : { code: "failed", message: "the box could not do that." };
      this.#reply({ id, error: { code, message } });
    } finally {
      this.#running.delete(id);
      life.abort();
    }
  }

  #serve({ id, command, input: { key, input: given } }: Request, life: AbortController): unknown {
    const { signal } = life;
    if (this.#running.size > mostOpenRequests)
      throw new Refusal("too-many", `a session has at most ${mostOpenRequests} open requests. Close some pages.`);
    const declared = Object.hasOwn(table, command) ? table[command] : undefined;
    const listed = services.get(command);
    const parsed = listed && declared?.input.safeParse(given);
    if (parsed?.error) throw new Refusal("usage", describeIssues(parsed.error));
    const fields = (parsed?.data ?? {}) as Record<string, unknown>;
    const service = listed?.takes?.(fields) === false ? undefined : listed;
    const target = targetOf(command, fields);
    const text = command === "send" ? (fields.message as string) : null;
    // A name that is no command's is the controller's own text, which the journal must not hold.
    const { grant, actor } = this.#vet(declared ? command : "unknown", service, target?.who, text);
    if (target) this.#secrets.learn(this.#net.core.environments.of(actor.id, actor.about.parent ?? ""));
    if (service?.kind === "watch") this.#secrets.learn(storedLogins(this.#net.paths.agent));
    const input = target ? { ...fields, [target.field]: actor.id } : fields;
    const run: Order["run"] = (name, own, onItem) => this.#run(key, name, own, signal, onItem);
    if (!service?.serve) return run(command, input);
    const loseSight = (): void => life.abort(new Refusal("moved", "an agent has moved out of this computer's reach."));
    const send = (item: unknown): void => {
      const now = target && this.#net.core.runtime.actors.get(actor.id);
      if (now && lackOf(service, grant, now)) loseSight();
      if (!signal.aborted) this.#reply({ id, item });
    };
    return service.serve({
      ...{ net: this.#net, team: this.#who.team, secrets: this.#secrets, input, actor, grant, signal, run },
      send,
      loseSight,
      terminal: () => this.#terminalOf(actor.id),
    });
  }

  /** Throws the chart's refusal. */
  #vet(
    command: string,
    service: Service | undefined,
    who: string | undefined,
    text: string | null,
  ): Pick<Order, "grant" | "actor"> {
    this.#rate.count(this.#session);
    const { grant, facts: standing } = standingOf(this.#net, this.#who);
    const actor = grant && who ? this.#find(who, grant) : undefined;
    const facts: RequestFacts = {
      ...standing,
      kind: service?.kind ?? null,
      lacks: lackOf(service, grant, actor),
      text,
      isTower: !!actor && (actor.about.position === "tower" || !!actor.about.actsFor),
    };
    const event = { type: "request", command, target: actor?.id ?? null, facts } as const;
    const { ended } = this.#net.core.runtime.ask(operateSessionChart, this.#session, event);
    if (ended) throw new Refusal("session-over", "that session is over.");
    return { grant: grant as Grant, actor: actor as Actor };
  }

  /** A name is looked for only among what the operator sees, so no answer tells of anything else. */
  #find(who: string, grant: Grant): Actor | undefined {
    const { actors } = this.#net.core.runtime;
    const byId = actors.get(who);
    if (byId) return byId;
    const living = actors.group(groupOf.name(who)).filter((actor) => actor.about.position && grant.sees(actor));
    if (living.length > 1) throw new Refusal("ambiguous-name", `several are called ${who}. Use an id from: sb operate`);
    return living[0] ?? actors.ended(namesakesSearched, who).find((actor) => actor.about.position && grant.sees(actor));
  }

  #terminalOf(agent: string): Terminal {
    const terminal =
      this.#terminals.get(agent) ??
      new Terminal(this.#net, agent, {
        secrets: this.#secrets,
        act: (command, input, text) => {
          this.#vet(command, { kind: "act" }, agent, text);
          return this.#run(newId("k"), command, input, new AbortController().signal);
        },
      });
    this.#terminals.set(agent, terminal);
    return terminal;
  }

  async #run<Output, Item>(
    key: string,
    command: string,
    input: object,
    signal: AbortSignal,
    onItem?: (item: Item) => void,
  ): Promise<Output> {
    const { device, name } = this.#who;
    const sender = theOperator(name, this.#net.operate.escapes.has(targetOf(command, input)?.who ?? ""));
    const nowhere = { actor: null, cwd: null, workspace: null, pid: null, env: {} };
    // The session's chart has allowed this command. What it says to an agent stays a teammate's word.
    const caller: Caller = { role: "boss", sender, door: "page", ...nowhere };
    const line = {
      signal: () => signal,
      send: (frame: ServerFrame) => "item" in frame && onItem?.(frame.item as Item),
    };
    const reply = await this.#net.dispatcher.run({ id: `${device}/${key}`, command, input }, caller, line);
    return (reply as { result: Output }).result;
  }

  #reply(frame: ServerFrame): void {
    if (this.check()) this.#send(pack(this.#secrets.hide(frame)));
  }
}
