import type { Subject } from "../../actors/core.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import { type OperateContext, operateSessionChart } from "../../machines/operate/session.ts";
import type { Team } from "../link/team.ts";
import type { Net } from "../server/net.ts";
import { RateLimit } from "../server/rate-limit.ts";
import { Operator } from "./operator.ts";
import { type Carrier, requestBytes, type ToBox, type ToController } from "./signals.ts";
import { standingOf } from "./standing.ts";
import { sessionKeyPair, Tunnel } from "./tunnel.ts";

const callsPerSecond = 5;
/** A relay may drop a live envelope, and a controller that missed its standing would never call. */
const remindMs = 30_000;

interface OpenSession {
  /** Its chart's actor. */
  id: string;
  /** What the controller calls it. */
  session: string;
  team: Team;
  tunnel: Tunnel;
  operator: Operator;
}

const keyOf = (team: string, device: string): string => `${team}/${device}`;

const wasLost = "the session with the box was lost.";
const endings: Readonly<Record<string, string>> = {
  "ended.rightsChanged": "the box's policy for this computer has changed.",
  "ended.cutOff": "the session was ended on the box.",
};

/** The box's end: at most one session with each controller. */
export class OperateSessions implements Subject {
  readonly #net: Net;
  readonly #carry: Carrier<ToController>;
  readonly #open = new Map<string, OpenSession>();
  readonly #calls = new RateLimit(callsPerSecond);

  constructor(net: Net, carry: Carrier<ToController>) {
    const { runtime, mail } = net.core;
    const { sightings } = net.link;
    this.#net = net;
    this.#carry = carry;
    runtime.onEffect(operateSessionChart, "session.end", (_, actor) => this.#ended(actor));
    sightings.onArrival((team, device) => this.#tellStanding(team, device));
    sightings.onDeparture((team, device) => {
      // The check names a removal for what it is.
      if (this.#open.get(keyOf(team.id, device))?.operator.check()) this.#end(team, device, "lost");
    });
    net.box.access.onChange(() => this.#review());
    mail.onChange(({ to }) => {
      for (const { operator } of this.#open.values()) runtime.transaction.afterCommit(() => operator.mailChanged(to));
    });
  }

  start(): void {
    const { runtime } = this.#net.core;
    for (const { id } of runtime.actors.living(operateSessionChart))
      runtime.transaction.insist(() => runtime.tell(operateSessionChart, id, { type: "lost" }));
    if (this.#net.box.access.isBox) setInterval(() => this.#review(), remindMs).unref();
  }

  hear(team: Team, device: string, signal: ToBox): void {
    if (!this.#net.box.access.isBox) return;
    const open = this.#open.get(keyOf(team.id, device));
    if (signal.type === "call") this.#called(team, device, signal);
    else if (signal.session !== open?.session) return;
    else if (signal.type === "frame") open.tunnel.receive(signal);
    else this.#end(team, device, "hangUp");
  }

  #review(): void {
    for (const { operator } of this.#open.values()) operator.check();
    for (const team of this.#net.link.teams.list()) for (const device of team.others) this.#tellStanding(team, device);
  }

  #called(team: Team, device: string, { session, key }: Extract<ToBox, { type: "call" }>): void {
    const { runtime } = this.#net.core;
    const controller = { team: team.id, device, name: team.nameOf(device) };
    let actor: Actor<OperateContext>;
    try {
      this.#calls.count(device);
      this.#end(team, device, "lost");
      const { facts } = standingOf(this.#net, controller);
      actor = runtime.transaction.atomically(() => {
        const { id } = runtime.create(operateSessionChart, newId("op"), controller);
        return runtime.ask(operateSessionChart, id, { type: "admit", facts });
      });
    } catch {
      this.#tellStanding(team, device);
      return;
    }
    const own = sessionKeyPair();
    const parties = { session, team: team.id, controller: device, box: this.#net.link.device.identity.id };
    const operator = new Operator(this.#net, actor, team.folder, (message) => tunnel.send(message));
    const tunnel: Tunnel = new Tunnel(parties, own, key, {
      mostBytes: requestBytes,
      carry: (frame) => this.#carry(team, device, { type: "frame", session, ...frame }),
      hear: (message) => operator.hear(message),
      broke: () => this.#end(team, device, "lost"),
    });
    this.#open.set(keyOf(team.id, device), { id: actor.id, session, team, tunnel, operator });
    // Only once the audit log has it.
    runtime.transaction.afterCommit(() => this.#carry(team, device, { type: "accept", session, key: own.publicKey }));
  }

  #end(team: Team, device: string, type: "hangUp" | "lost"): void {
    const { runtime } = this.#net.core;
    const open = this.#open.get(keyOf(team.id, device));
    if (!open) return;
    runtime.transaction.insist(() => runtime.tell(operateSessionChart, open.id, { type }));
    this.#close(open, device, wasLost);
  }

  /** At once, and not after the commit: a disk that fails must not keep a session open. */
  #ended({ id, context: { team, device }, configuration }: Actor<OperateContext>): void {
    const open = this.#open.get(keyOf(team, device));
    if (open?.id !== id) return;
    this.#tellStanding(open.team, device);
    this.#close(open, device, endings[configuration.leaves[0] ?? ""] ?? wasLost);
  }

  #close({ session, team, tunnel, operator }: OpenSession, device: string, reason: string): void {
    if (!this.#open.delete(keyOf(team.id, device))) return;
    tunnel.close();
    operator.close();
    this.#carry(team, device, { type: "end", session, reason });
  }

  #tellStanding(team: Team, device: string): void {
    if (!this.#net.box.access.isBox) return;
    const { barred } = standingOf(this.#net, { team: team.id, device }).facts;
    this.#carry(team, device, { type: "standing", barred: barred?.slice(0, 2000) ?? null });
  }
}
