import type { EventEmitter } from "node:events";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { until } from "../../actors/runtime/until.ts";
import type { AlarmCode } from "../../machines/link/alarms.ts";
import { type Standing, type TeamContext, type TeamEvent, teamChart } from "../../machines/link/team.ts";
import { Refusal } from "../../machines/refusal.ts";
import { type Hello, helloDigest, type RelayFrame } from "../relay/frames.ts";
import type { Lane } from "./crypto/envelope.ts";
import type { Identity } from "./crypto/identity.ts";
import { sign } from "./crypto/primitives.ts";
import { type Change, emptyRoster, extended, type Roster } from "./crypto/roster.ts";
import { entryFor, type Names, namesOf } from "./crypto/roster-entries.ts";
import { type Opened, TeamCipher } from "./crypto/team-cipher.ts";
import { RelayLine } from "./relay-line.ts";
import { relaysJoined } from "./relay-origin.ts";

const onlineMs = 5000;
const appendAttempts = 5;
const fingerprintsKept = 4096;

/** How this computer gets into a team, in base64. It is kept until the relay has welcomed it. */
export type Entrance = { token: string; entry: string } | { slot: string; sealed: string; words: string | null };

export interface TeamNews {
  online: [team: Team];
  offline: [team: Team];
  /** Inside the transaction, with those who have gone. */
  members: [team: Team, parted: string[]];
  knock: [team: Team, slot: string, sealed: Buffer];
  /** Inside the transaction that lets the relay forget them. */
  mail: [team: Team, mail: Opened[]];
  live: [team: Team, opened: Opened];
  gone: [team: Team, device: string];
}

export interface TeamParts {
  runtime: Runtime;
  self: Identity;
  news: EventEmitter<TeamNews>;
  /** Roster entries in base64, scoped by the team's actor. */
  entries: Collection<string>;
  entrances: Collection<Entrance>;
}

const bytesOf = (base64: string): Buffer => Buffer.from(base64, "base64");

/** A team's line and checked roster. It believes nothing that the relay says, and tells the chart what holds. */
export class Team {
  readonly actorId: string;
  readonly id: string;
  readonly folder: string;
  readonly line: RelayLine;
  readonly #parts: TeamParts;
  roster: Roster;
  names: Names;
  /** Welcomed on the present connection. */
  online = false;
  /** Why the last connection ended. */
  down: Refusal | undefined;
  #cipher: TeamCipher;
  #fingerprints = new Set<string>();

  constructor({ id, context }: Actor<TeamContext>, parts: TeamParts) {
    this.actorId = id;
    this.id = context.team;
    this.folder = context.folder;
    this.#parts = parts;
    this.roster = parts.entries.list(id).map(bytesOf).reduce(extended, emptyRoster(context.team));
    this.#cipher = new TeamCipher(parts.self, this.roster);
    this.names = namesOf(parts.self, this.roster) ?? { team: context.name, devices: {} };
    this.line = new RelayLine(context.relay, {
      hello: (challenge) => this.#hello(challenge),
      hear: (frame) => this.#hear(frame),
      lost: (why) => this.#lost(why),
    });
  }

  get actor(): Actor<TeamContext> {
    return this.#parts.runtime.actors.of(teamChart, this.actorId) as Actor<TeamContext>;
  }

  get isIn(): boolean {
    return this.actor.active.has("in");
  }

  /** The other members. */
  get others(): string[] {
    return [...this.roster.members.keys()].filter((device) => device !== this.#parts.self.id);
  }

  nameOf(device: string): string {
    return this.names.devices[device] ?? device;
  }

  tell(event: TeamEvent): void {
    const { runtime } = this.#parts;
    runtime.transaction.insist(() => runtime.tell(teamChart, this.actorId, event));
  }

  alarm(code: AlarmCode, device: string | null = null): void {
    this.tell({ type: "alarm", code, who: device && this.nameOf(device) });
  }

  /** Null if it cannot be sent now, also because an admin has put keys into the roster that do not work. */
  seal(to: string, lane: Lane, seq: number, payload: unknown): Buffer | null {
    if (!this.online || !this.roster.members.has(to)) return null;
    try {
      return this.#cipher.seal(to, lane, seq, payload);
    } catch {
      this.alarm("bad-key", to);
      return null;
    }
  }

  async whenOnline(): Promise<void> {
    this.line.hurry();
    if (await until(this.#parts.runtime, () => this.online, AbortSignal.timeout(onlineMs))) return;
    throw new Refusal("no-relay", `${this.down?.message ?? "the relay does not answer"}. Nothing was changed.`);
  }

  /** Adds an entry to the roster. If another admin was first, it is made again on top of theirs. */
  async change(change: Change, newNames: Names["devices"] = {}): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      if (!this.online) await this.whenOnline();
      const from = this.roster.hashes.length;
      const names = { ...this.names, devices: { ...this.names.devices, ...newNames } };
      const entry = entryFor(this.#parts.self, this.roster, change, names);
      try {
        await this.line.request({ type: "append", entry });
        return this.#extend(from, [entry]);
      } catch (error) {
        if (this.#entryAt(from)?.equals(entry)) return;
        if ((error as Refusal).code !== "relay-fork" || attempt === appendAttempts) throw error;
      }
    }
  }

  moveTo(relay: string): void {
    this.tell({ type: "moved", relay });
    this.#parts.runtime.transaction.afterCommit(() => this.line.moveTo(relay));
  }

  #hello(challenge: Buffer): Hello {
    const { self, entrances } = this.#parts;
    const entrance = entrances.get(this.actorId);
    if (entrance) this.tell({ type: "presented" });
    return {
      type: "hello",
      team: this.id,
      keys: self.keys,
      signature: sign(helloDigest(challenge, this.id), self.sign),
      known: this.roster.hashes.length,
      found: entrance && "token" in entrance ? { token: entrance.token, entry: bytesOf(entrance.entry) } : null,
      knock: entrance && "slot" in entrance ? { slot: entrance.slot, sealed: bytesOf(entrance.sealed) } : null,
    };
  }

  #hear(frame: RelayFrame): void {
    const { news } = this.#parts;
    if (frame.type === "roster") this.#extend(frame.from, frame.entries);
    else if (frame.type === "welcome") this.#welcomed(frame.head);
    else if (frame.type === "waiting") this.tell({ type: "knocked" });
    else if (!this.online || !this.isIn) return;
    else if (frame.type === "mail") this.#takeMail(frame.mail);
    else if (frame.type === "knock") news.emit("knock", this, frame.slot, frame.sealed);
    else if (frame.type === "gone") news.emit("gone", this, frame.device);
    else if (frame.type === "live")
      for (const opened of this.#open(frame.envelope, true)) news.emit("live", this, opened);
  }

  #welcomed(head: Buffer): void {
    const { runtime, self, news, entrances } = this.#parts;
    const entrance = entrances.get(this.actorId);
    const member = this.roster.members.get(self.id);
    if (!member) {
      throw new Refusal("relay-forged", "the relay welcomes this computer, but shows no signed roster that lets it in");
    }
    if (entrance && "slot" in entrance && entrance.slot !== member.slot) {
      throw new Refusal("relay-listed", "the team still lists this computer. An admin must remove it, then invite it");
    }
    this.online = true;
    this.down = undefined;
    this.#fingerprints = new Set();
    runtime.transaction.insist(() => {
      entrances.delete(this.actorId);
      runtime.tell(teamChart, this.actorId, { type: "welcomed", ...this.#standing() });
      if (entrance) news.emit("members", this, []);
      runtime.transaction.afterCommit(() => this.online && news.emit("online", this));
    });
    if (!this.roster.hashes.at(-1)?.equals(head)) this.#reconcile(head);
  }

  /** Entries are signed, so any member can give a relay back what it has lost. Another history cannot be mended so. */
  #reconcile(head: Buffer): void {
    const known = this.roster.hashes.findIndex((hash) => hash.equals(head)) + 1;
    this.alarm(known > 0 ? "rollback" : "astray");
    if (known === 0) return;
    const giveBack = async (): Promise<void> => {
      for (const entry of this.#parts.entries.list(this.actorId).slice(known)) {
        // It is refused if another member was first.
        await this.line.request({ type: "append", entry: bytesOf(entry) }).catch(() => {});
      }
    };
    void giveBack();
  }

  #lost(why: Refusal): void {
    this.online = false;
    this.down = why;
    this.#parts.news.emit("offline", this);
    const isRefused = why.code.startsWith("relay-") && why.code !== "relay-failed";
    if (this.isIn && isRefused) this.alarm("refused");
    else this.tell({ type: isRefused ? "refused" : "unreachable", reason: why.message });
    this.tell({ type: "lineLost" });
  }

  #extend(from: number, entries: readonly Buffer[]): void {
    const before = this.roster;
    const added: Buffer[] = [];
    for (const [offset, entry] of entries.entries()) {
      if (this.#entryAt(from + offset)?.equals(entry)) continue;
      try {
        this.roster = extended(this.roster, entry);
        added.push(entry);
      } catch {
        this.alarm("bad-entry");
        break;
      }
    }
    if (added.length > 0) this.#adopt(before, added);
  }

  #adopt(before: Roster, added: readonly Buffer[]): void {
    const { runtime, self, news, entries } = this.#parts;
    const { members, moved } = this.roster;
    const hasGone = (device: string): boolean => members.get(device)?.since !== before.members.get(device)?.since;
    this.#cipher = new TeamCipher(self, this.roster);
    this.names = namesOf(self, this.roster) ?? this.names;
    runtime.transaction.insist(() => {
      if (this.actor.active.has("outside")) return;
      for (const [offset, entry] of added.entries()) {
        entries.put(`${this.actorId}/${before.hashes.length + offset}`, entry.toString("base64"), this.actorId);
      }
      const isEntering = this.actor.active.has("entering");
      // A joiner cannot tell whether its invite or the roster has the newer addresses.
      if (moved && moved.since > before.hashes.length) {
        this.moveTo(relaysJoined(isEntering ? this.actor.context.relay : "", moved.relays));
      }
      if (isEntering) return;
      if (hasGone(self.id)) return runtime.tell(teamChart, this.actorId, { type: "removed" });
      runtime.tell(teamChart, this.actorId, { type: "roster", ...this.#standing() });
      news.emit("members", this, [...before.members.keys()].filter(hasGone));
    });
  }

  #takeMail(mail: readonly { cursor: number; envelope: Buffer }[]): void {
    const { runtime, news } = this.#parts;
    const opened = mail.flatMap(({ envelope }) => this.#open(envelope, false));
    const take = (): void => {
      // Before any receipt, for which a full mailbox would have no room.
      runtime.transaction.afterCommit(() =>
        this.line.send({ type: "take", cursors: mail.map(({ cursor }) => cursor) }),
      );
      news.emit("mail", this, opened);
    };
    runtime.transaction.atomically(take, { keepRefused: false });
    // A new connection is sent all of it again.
    runtime.transaction.committed().catch(() => this.line.reconnect());
  }

  #open(envelope: Buffer, isLive: boolean): Opened[] {
    const opened = this.#cipher.open(envelope);
    if ("alarm" in opened) {
      // What a device sent just before its removal may still be on its way.
      if (opened.alarm !== "departed") this.alarm(opened.alarm, opened.from);
    } else if (isLive !== (opened.header.lane === "live") || this.#fingerprints.has(opened.fingerprint)) {
      this.alarm("repeated", opened.header.from);
    } else {
      if (this.#fingerprints.size === fingerprintsKept) this.#fingerprints.clear();
      this.#fingerprints.add(opened.fingerprint);
      return [opened];
    }
    return [];
  }

  #entryAt(index: number): Buffer | undefined {
    const stored = this.#parts.entries.get(`${this.actorId}/${index}`);
    return stored ? bytesOf(stored) : undefined;
  }

  #standing(): Standing {
    const admin = this.roster.members.get(this.#parts.self.id)?.role === "admin";
    return { name: this.names.team, epoch: this.roster.epochs.length, admin };
  }
}
