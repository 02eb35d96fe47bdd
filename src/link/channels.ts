import * as z from "zod";
import type { Subject } from "../../actors/core.ts";
import type { Address, MailKind, Post, Undelivered } from "../../actors/link/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { mailMs } from "../../machines/link/limits.ts";
import { Refusal } from "../../machines/refusal.ts";
import { envelopeBytes } from "./crypto/envelope.ts";
import { countField, pack } from "./crypto/packing.ts";
import type { Opened } from "./crypto/team-cipher.ts";
import { Outgoing, type OutgoingParts, type Parcel } from "./outgoing.ts";
import type { Sightings } from "./sightings.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

/** Leaves room for an envelope's wrapping. The relay would never take a larger one, and all after it would wait. */
const bodyBytes = envelopeBytes - 2048;

const parcelSchema = z.object({ kind: z.string(), body: z.unknown(), at: z.number(), after: countField });
const numberedSchema = z.object({ seq: countField, payload: z.unknown() });
const receiptSchema = z.object({ again: z.boolean() });

const keyOf = (team: Team, device: string): string => `${team.actorId}/${device}`;

/** Mail between devices: once and in order, however the relay treats it. Subjects add their own kinds. */
export class Channels implements Post, Subject {
  readonly #runtime: Runtime;
  readonly #teams: Teams;
  readonly #parts: OutgoingParts;
  /** The last number taken from each device. */
  readonly #taken: Collection<number>;
  readonly #kinds = new Map<string, MailKind<unknown>>();
  readonly #outgoing = new Map<string, Outgoing>();

  constructor(runtime: Runtime, teams: Teams, sightings: Sightings) {
    this.#runtime = runtime;
    this.#teams = teams;
    this.#taken = runtime.collection("link-taken");
    const confirmDirectly = sightings.carry({
      name: "receipt",
      schema: countField,
      isQuiet: true,
      receive: (team, device, through) => runtime.transaction.insist(() => this.#receipt(team, device, through)),
    });
    const sendDirectly = sightings.carry({
      name: "mail",
      schema: numberedSchema,
      isQuiet: true,
      receive: (team, device, parcel) => {
        const take = (): void => {
          if (this.#take(team, device, parcel) === "taken") team.alarm("held-back", device);
          const through = this.#takenFrom(team, device);
          runtime.transaction.afterCommit(() => confirmDirectly(team, device, through));
        };
        runtime.transaction.atomically(take, { keepRefused: false });
      },
    });
    this.#parts = {
      runtime,
      parcels: runtime.collection("link-parcel"),
      progress: runtime.collection("link-progress"),
      isOnline: (team, device) => sightings.isOnline(team, device),
      sendDirectly,
      bodyOf: ({ kind, body }) => this.#kinds.get(kind)?.complete?.(body) ?? body,
      settled: (parcel, why, to) => this.#settled(parcel, why, to),
    };
    teams.news.on("online", (team) => this.#resendAll(team));
    teams.news.on("mail", (team, mail) => {
      for (const [device, own] of Map.groupBy(mail, ({ header }) => header.from)) this.#receive(team, device, own);
    });
    teams.news.on("members", (team, parted) => {
      for (const device of parted) {
        this.#to(team, device).end();
        this.#taken.delete(keyOf(team, device));
        runtime.transaction.afterCommit(() => this.#outgoing.delete(keyOf(team, device)));
      }
    });
    sightings.onArrival((team, device) => this.#to(team, device).addresseeArrived());
  }

  /** Mail must expire also if its relay never answers again. */
  start(): void {
    for (const team of this.#teams.list()) this.#resendAll(team);
  }

  carry<Body>(kind: MailKind<Body>): (to: Address, body: Body) => void {
    this.#kinds.set(kind.name, kind);
    return (to, body) => {
      if (pack(body).length > bodyBytes) throw new Refusal("too-long", "that is too long to send to another computer.");
      const outgoing = this.#reach(to);
      if (outgoing) outgoing.add({ kind: kind.name, body, at: Date.now() });
      else kind.failed?.(body, "parted", to);
    };
  }

  backlog(to: Address): number {
    return this.#reach(to)?.backlog ?? 0;
  }

  #settled(parcel: Parcel, why: Undelivered | null, to: Address): void {
    const { body } = parcel;
    const kind = this.#kinds.get(parcel.kind);
    if (!why) kind?.received?.(body);
    else if (why === "expired" && kind?.isStillDue?.(to, body)) this.#reach(to)?.add({ ...parcel, at: Date.now() });
    else kind?.failed?.(body, why, to);
  }

  #receive(team: Team, device: string, mail: readonly Opened[]): void {
    let again = false;
    for (const { header, payload } of mail) {
      const { lane, seq } = header;
      if (lane === "receipt") this.#receipt(team, device, seq, receiptSchema.safeParse(payload).data?.again);
      else if (this.#take(team, device, { seq, payload }) === "early") again = true;
    }
    if (again) team.alarm("gap", device);
    if (mail.every(({ header }) => header.lane === "receipt")) return;
    const through = this.#takenFrom(team, device);
    this.#runtime.transaction.afterCommit(() => this.#sendReceipt(team, device, through, again));
  }

  #take(team: Team, device: string, { seq, payload }: z.output<typeof numberedSchema>): "taken" | "early" | "stale" {
    const taken = this.#takenFrom(team, device);
    const parcel = parcelSchema.safeParse(payload).data;
    // Its sender has been told that it failed, so it must not take effect now.
    if (parcel && parcel.at < Date.now() - mailMs) return "stale";
    if ((parcel?.after ?? 0) > taken) return "early";
    if (seq <= taken) return "stale";
    this.#taken.put(keyOf(team, device), seq);
    const kind = parcel && this.#kinds.get(parcel.kind);
    const body = kind?.schema.safeParse(parcel?.body);
    if (body?.success) kind?.receive(this.#teams.contact(team, device), body.data);
    else team.alarm("unreadable", device);
    return "taken";
  }

  #takenFrom(team: Team, device: string): number {
    return this.#taken.get(keyOf(team, device)) ?? 0;
  }

  /** One that is lost is made up for: the sender sends again, and gets another. */
  #sendReceipt(team: Team, device: string, through: number, again: boolean): void {
    const envelope = team.seal(device, "receipt", through, { again });
    if (!envelope) return;
    team.line.request({ type: "put", envelopes: [envelope] }).catch(({ code }: Refusal) => {
      const isStillDue = (): boolean => this.#takenFrom(team, device) === through;
      if (code === "relay-too-fast")
        setTimeout(() => isStillDue() && this.#sendReceipt(team, device, through, again), 1000);
    });
  }

  #receipt(team: Team, device: string, through: number, again = false): void {
    const outgoing = this.#to(team, device);
    outgoing.confirm(through);
    if (again) this.#runtime.transaction.afterCommit(() => outgoing.askedAgain());
  }

  #resendAll(team: Team): void {
    if (team.isIn) for (const device of team.others) this.#to(team, device).resend();
  }

  #reach(to: Address): Outgoing | undefined {
    const team = this.#teams.get(to.team);
    return team?.isIn && team.roster.members.has(to.device) ? this.#to(team, to.device) : undefined;
  }

  #to(team: Team, device: string): Outgoing {
    const key = keyOf(team, device);
    const outgoing = this.#outgoing.get(key) ?? new Outgoing(team, device, key, this.#parts);
    this.#outgoing.set(key, outgoing);
    return outgoing;
  }
}
