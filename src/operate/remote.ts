import type { Actor } from "../../actors/runtime/actor.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { until } from "../../actors/runtime/until.ts";
import type { ActorView } from "../../machines/actor-view.ts";
import { oneLine } from "../../machines/one-line.ts";
import {
  answerMs,
  mostUnrest,
  type RemoteContext,
  type RemoteEvent,
  remoteChart,
} from "../../machines/operate/remote.ts";
import { remoteId } from "../../machines/operate/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import { pack } from "../link/crypto/packing.ts";
import type { Team } from "../link/team.ts";
import type { NetChange } from "../protocol/commands/actor.ts";
import { type Answers, answersFrom } from "./answers.ts";
import { Call } from "./call.ts";
import { type Carrier, requestBytes, type ToBox, type ToController } from "./signals.ts";

/** A session outlasts its last use by this long, so that a reload or the next command finds it. */
const lingerMs = 30_000;
/** It also bounds how deep a page follows parents. */
const mostActors = 1000;
const mostInputBytes = requestBytes - 1024;
const isRestless = "it came, went or changed its word too often, and is ignored for five minutes.";

export interface RemotePorts {
  runtime: Runtime;
  self: string;
  carry: Carrier<ToBox>;
  changed(change: NetChange): void;
}

export interface RemoteRequest {
  key: string;
  signal: AbortSignal;
  send(item: unknown): void;
}

/** One box, on a controller. It has a session while somebody holds it. */
export class Remote {
  readonly id: string;
  readonly box: { device: string; name: string };
  /** What the box has shown in this session. Those that ended stay, since a page may still have them. */
  readonly actors = new Map<string, ActorView>();
  readonly #team: Team;
  readonly #ports: RemotePorts;
  #answers: Answers | undefined;
  #call: Call | undefined;
  #holds = 0;
  #isRetired = false;
  #unrest = { since: 0, steps: 0 };
  #linger: NodeJS.Timeout | undefined;

  constructor(team: Team, device: string, ports: RemotePorts) {
    this.id = remoteId({ team: team.id, device });
    this.box = { device, name: team.nameOf(device) };
    this.#team = team;
    this.#ports = ports;
  }

  get actor(): Actor<RemoteContext> | undefined {
    return this.#ports.runtime.actors.of(remoteChart, this.id);
  }

  /** Returns the function that lets go. */
  hold(): () => void {
    clearTimeout(this.#linger);
    if (this.#holds++ === 0) this.tell({ type: "wanted" });
    return () => {
      if (--this.#holds === 0) this.#linger = setTimeout(() => this.tell({ type: "unwanted" }), lingerMs).unref();
    };
  }

  /** For one who holds it: waits for the session. Returns why there is none. */
  async refusal(): Promise<Refusal | null> {
    const isIn = (...states: string[]): boolean => states.some((state) => this.actor?.active.has(state) ?? true);
    const isSettled = (): boolean => isIn("session.open", "barred", "away", "ignored");
    if (!isSettled()) await until(this.#ports.runtime, isSettled, AbortSignal.timeout(answerMs));
    return this.#call && isIn("session.open") ? null : this.#why();
  }

  async request(command: string, input: unknown, { key, signal, send }: RemoteRequest): Promise<unknown> {
    const letGo = this.hold();
    try {
      const refusal = await this.refusal();
      if (refusal || !this.#call) throw refusal ?? this.#why();
      // The box would end the session, and with it all that is being watched.
      if (pack(input).length > mostInputBytes) throw new Refusal("too-long", "that is too long to send to a box.");
      const answer = this.#shapes.of(command);
      const schema = answer && ("items" in answer ? answer.items() : answer.result);
      const unreadable = new AbortController();
      const onItem = (item: unknown): void => {
        const parsed = schema?.safeParse(item);
        if (parsed?.success) send(parsed.data);
        else unreadable.abort(this.#unreadable());
      };
      const options = { signal: AbortSignal.any([signal, unreadable.signal]), onItem };
      const { result } = await this.#call.client.call(command, { key, input }, options);
      if (answer && "items" in answer) return null;
      const parsed = schema?.safeParse(result);
      if (!parsed?.success) throw this.#unreadable();
      return parsed.data;
    } catch (error) {
      throw signal.aborted ? new Refusal("cancelled", "it was called off.") : error;
    } finally {
      letGo();
    }
  }

  hear(signal: ToController): void {
    if (signal.type !== "standing") this.#call?.hear(signal);
    else if (signal.barred === null) this.tell({ type: "invited", facts: { isWanted: this.#holds > 0 } });
    else if (this.actor?.context.reason !== oneLine(signal.barred, 500) || !this.actor.active.has("barred"))
      this.tell({ type: "barred", reason: oneLine(signal.barred, 500) });
  }

  tell(event: RemoteEvent): void {
    if (this.#isRetired) return;
    const { runtime } = this.#ports;
    runtime.transaction.insist(() => {
      const before = this.actor?.seq;
      if (!this.actor) runtime.create(remoteChart, this.id, { team: this.#team.id, ...this.box });
      runtime.tell(remoteChart, this.id, event);
      if (this.actor?.seq !== before) this.#countStep();
    });
  }

  /** Its actor passes to the `Remote` of a team that is joined again, so old holders must not speak for it. */
  retire(): void {
    this.#isRetired = true;
  }

  call(): void {
    if (this.#call || !this.actor?.active.has("session")) return;
    const { self, carry } = this.#ports;
    const { device } = this.box;
    const broke = (reason: string): void => void (this.#call === call && this.tell({ type: "broke", reason }));
    const between = { team: this.#team.id, controller: self, box: device };
    const call = new Call(between, { carry: (signal) => carry(this.#team, device, signal), broke });
    this.#call = call;
    call.client
      .call("net.watch", { key: "", input: {} }, { onItem: (item) => this.#fed(item) })
      .catch((error: Error) => broke(error.message));
  }

  /** What the box showed is forgotten with the session. */
  drop(): void {
    const [call, gone] = [this.#call, [...this.actors.keys()]];
    this.#call = undefined;
    this.actors.clear();
    call?.hangUp(this.#why());
    if (call) this.#ports.changed({ actors: [], steps: [], gone });
  }

  get #shapes(): Answers {
    this.#answers ??= answersFrom(this.box);
    return this.#answers;
  }

  #countStep(): void {
    const { runtime } = this.#ports;
    const now = runtime.clock.now();
    if (now - this.#unrest.since >= mostUnrest.ms) this.#unrest = { since: now, steps: 0 };
    if (++this.#unrest.steps >= mostUnrest.steps)
      runtime.tell(remoteChart, this.id, { type: "restless", reason: isRestless });
  }

  #fed(item: unknown): void {
    const change = this.#shapes.feed.parse(item);
    // A copy, since a piece of a string keeps all of it in memory.
    for (const actor of change.actors) this.actors.set(actor.id, structuredClone(actor));
    const crowd = this.actors.size > mostActors ? [...this.actors.values()] : [];
    const gone = crowd.filter(({ ended }) => ended).map(({ id }) => id);
    for (const id of gone) this.actors.delete(id);
    if (this.actors.size > mostActors) throw new Error("too many actors");
    if (this.actor?.active.has("session.calling")) this.tell({ type: "accepted" });
    this.#ports.changed({ ...change, actors: change.actors.filter(({ id }) => this.actors.has(id)), gone });
  }

  #unreadable(): Refusal {
    return new Refusal("bad-answer", `${this.box.name} answers in a way that this version cannot read.`);
  }

  #why(): Refusal {
    const { actor, box } = this;
    const code = actor?.active.has("barred") ? "barred" : "no-session";
    return new Refusal(code, `${box.name} cannot be operated: ${actor?.context.reason ?? "the box does not answer."}`);
  }
}
