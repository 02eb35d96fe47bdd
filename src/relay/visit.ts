import type { Socket } from "node:net";
import type { Logger } from "pino";
import type { WebSocket } from "ws";
import { inviteMs } from "../../machines/link/limits.ts";
import { Refusal } from "../../machines/refusal.ts";
import { deviceIdOf } from "../link/crypto/identity.ts";
import { pack, unpack } from "../link/crypto/packing.ts";
import { isSigned, randomBytes } from "../link/crypto/primitives.ts";
import { extended } from "../link/crypto/roster.ts";
import {
  type DeviceFrame,
  deviceFrameSchema,
  firstBatch,
  type Hello,
  helloDigest,
  helloSchema,
  type RelayFrame,
} from "./frames.ts";
import type { Metrics } from "./metrics.ts";
import type { Quotas } from "./quotas.ts";
import { type Desk, passOn, serveRequest } from "./requests.ts";
import type { Guest, Room } from "./room.ts";
import { sendTogether } from "./send-together.ts";
import type { Signal } from "./store.ts";
import { tokenHash } from "./tokens.ts";

export interface House {
  storeId: string;
  metrics: Metrics;
  quotas: Quotas;
  log: Logger;
  enter(team: string, guest: Guest): Room;
  leave(room: Room, guest: Guest): void;
}

const helloMs = 10_000;
/** A device that reads this little gets no more live envelopes. */
const backlogBytes = 4 * 1024 * 1024;
const unsentBytes = 64 * 1024;
const heldFrames = 1000;

const noInvite = (): Refusal =>
  new Refusal("no-invite", "the invite has expired, was used or cancelled, or other words were picked");

/** One device's connection for one team: proves who it is, then carries its requests and its mail. */
export class Visit implements Guest {
  device = "";
  readonly #id = randomBytes(8).toString("hex");
  readonly #socket: WebSocket;
  readonly #wire: Socket;
  readonly #house: House;
  #room: Room | undefined;
  /** Set once it is welcomed as a member. */
  #desk: Desk | undefined;
  /** What is pushed goes one piece after another, so that a roster change comes before mail that relies on it. */
  #pushing: Promise<void> = Promise.resolve();
  /** Roster changes in that line, and live frames behind them. While there are none, live frames pass the mail. */
  #holds = 0;
  #slot: string | null = null;
  #entriesSent = 0;
  #cursor = 0;
  #isMailDue = false;
  #isReplaced = false;

  constructor(socket: WebSocket, wire: Socket, house: House) {
    this.#wire = wire;
    this.#socket = socket;
    this.#house = house;
    const challenge = randomBytes(32);
    const silence = setTimeout(() => socket.terminate(), helloMs);
    socket.once("message", (bytes: Buffer) => {
      clearTimeout(silence);
      this.#inTurn(() => this.#greet(unpack(helloSchema, bytes), challenge));
      socket.on("message", (next: Buffer) => void this.#receive(next).catch((error) => this.#refuse(error)));
    });
    socket.on("error", () => socket.terminate());
    socket.on("close", () => {
      clearTimeout(silence);
      if (!this.#room) return;
      if (this.#desk && !this.#isReplaced) this.#room.store.shout({ type: "gone", device: this.device });
      house.leave(this.#room, this);
    });
    void this.#send({ type: "challenge", challenge, store: house.storeId });
  }

  hear(signal: Signal): void {
    const room = this.#room as Room;
    if (signal.type === "roster") this.#holding(() => this.#follow(room));
    else if (signal.type === "invites") this.#inTurn(() => (this.#desk ? this.#pushKnocks(room) : this.#follow(room)));
    else if (!this.#desk) return;
    else if (signal.type === "here") this.#yieldTo(signal);
    else if (signal.type === "gone") this.#pushAtOnce(signal);
    else if (signal.to !== this.device) return;
    else if (signal.type === "mail") this.#pushMailSoon(room);
    else {
      const isRead = this.#socket.bufferedAmount < backlogBytes && this.#holds < heldFrames;
      this.#house.metrics.count(isRead ? "live" : "live_dropped", [signal]);
      if (isRead) this.#pushAtOnce({ type: "live", envelope: signal.envelope });
    }
  }

  get #isOpen(): boolean {
    return this.#socket.readyState === this.#socket.OPEN;
  }

  #yieldTo({ device, visit }: { device: string; visit: string }): void {
    if (device !== this.device || visit === this.#id) return;
    this.#isReplaced = true;
    this.#socket.terminate();
  }

  #pushAtOnce(frame: RelayFrame): void {
    if (this.#holds === 0) void this.#send(frame);
    else this.#holding(async () => void this.#send(frame));
  }

  async #greet({ team, keys, signature, known, found, knock }: Hello, challenge: Buffer): Promise<void> {
    if (!isSigned(helloDigest(challenge, team), signature, keys.sign))
      throw new Refusal("bad-hello", "wrong signature");
    this.device = deviceIdOf(keys);
    this.#entriesSent = known;
    const room = this.#house.enter(team, this);
    this.#room = room;
    const roster = await room.refresh();
    if (found && roster.hashes.length === 0) {
      extended(roster, found.entry);
      const isFounded = await room.store.found(tokenHash(found.token), found.entry);
      // Its own attempt through a relay that died may have landed meanwhile.
      if (!isFounded && (await room.refresh()).hashes.length === 0) {
        throw new Refusal("bad-token", "the token is unknown or was used. Get a new one with straw-relay token");
      }
      this.#house.log.info({ team }, "team founded");
    } else if (knock && !roster.members.has(this.device)) {
      const claim = { device: this.device, sealed: knock.sealed };
      if (!(await room.store.claimInvite(knock.slot, claim, Date.now()))) throw noInvite();
      this.#slot = knock.slot;
      await this.#send({ type: "waiting" });
      // An invite that only expires gives no signal.
      const expiry = setTimeout(() => this.hear({ type: "invites" }), inviteMs);
      this.#socket.once("close", () => clearTimeout(expiry));
    }
    await this.#follow(room);
  }

  /** Brings the connection in line with the roster: welcomes it, lets it wait, or shows it its removal and ends it. */
  async #follow(room: Room): Promise<void> {
    // In this order, since an invite ends after its joiner is in.
    const invites = this.#slot ? await room.store.invites(Date.now()) : [];
    const { members, departed, hashes } = await room.refresh();
    if (!members.has(this.device)) {
      if (invites.some(({ slot }) => slot === this.#slot)) return;
      if (this.#slot) throw noInvite();
      await this.#pushRoster(room, departed.get(this.device) ?? 0);
      throw new Refusal("not-member", "this relay has no such team, or this device is not in it");
    }
    await this.#pushRoster(room, hashes.length);
    // One that gave up while the store was slow may be back on another connection, which a welcome would end.
    if (!this.#desk && this.#isOpen) await this.#welcome(room, hashes.at(-1) as Buffer);
  }

  async #welcome(room: Room, head: Buffer): Promise<void> {
    const { quotas, metrics } = this.#house;
    room.store.shout({ type: "here", device: this.device, visit: this.#id });
    this.#slot = null;
    this.#desk = { device: this.device, room, quotas, metrics };
    await this.#send({ type: "welcome", head });
    await this.#pushKnocks(room);
    this.#pushMailSoon(room);
  }

  async #pushRoster(room: Room, length: number): Promise<void> {
    const due = room.entries.slice(this.#entriesSent, length);
    while (due.length > 0) {
      const entries = due.splice(0, firstBatch(due, (entry) => entry.length).length);
      await this.#send({ type: "roster", from: this.#entriesSent, entries });
      this.#entriesSent += entries.length;
    }
  }

  async #pushKnocks({ store }: Room): Promise<void> {
    for (const { slot, inviter, knock } of await store.invites(Date.now())) {
      if (knock && inviter === this.device) await this.#send({ type: "knock", slot, sealed: knock.sealed });
    }
  }

  #pushMailSoon(room: Room): void {
    if (this.#isMailDue) return;
    this.#isMailDue = true;
    this.#inTurn(async () => {
      this.#isMailDue = false;
      const mail = await room.store.mail(this.device, this.#cursor, Date.now());
      if (mail.length === 0) return;
      if (this.#holds > 0 || room.entries.length > this.#entriesSent) await this.#follow(room);
      this.#cursor = mail.at(-1)?.cursor ?? this.#cursor;
      this.#house.metrics.count("delivered", mail);
      await this.#send({ type: "mail", mail });
      this.#pushMailSoon(room);
    });
  }

  async #receive(bytes: Buffer): Promise<void> {
    const frame: DeviceFrame = unpack(deviceFrameSchema, bytes);
    const desk = this.#desk;
    if (!desk) throw new Refusal("not-member", "this device is not in the team");
    // A removed device is about to be shown its removal, which must not be cut short.
    if (!desk.room.roster.members.has(this.device)) return;
    if (frame.type === "live") return passOn(desk, frame.envelope);
    if (frame.type === "take") return desk.room.store.takeMail(this.device, frame.cursors);
    const refusal = await serveRequest(desk, frame.request).then(
      () => null,
      (error: unknown) => {
        // Whether it took effect is unknown. On a new connection the device finds out, and sends what is missing.
        if (!(error instanceof Refusal)) throw error;
        return this.#refusalOf(error);
      },
    );
    const answer = async (): Promise<void> => this.#send({ type: "answer", id: frame.id, refusal });
    // One who lost a race for the roster gets the winner's entry first, and can try again at once.
    if (refusal?.code === "fork") this.#inTurn(() => this.#follow(desk.room).then(answer));
    else await answer();
  }

  #holding(work: () => Promise<void>): void {
    this.#holds++;
    this.#inTurn(() => work().finally(() => this.#holds--));
  }

  #inTurn(work: () => Promise<void>): void {
    this.#pushing = this.#pushing
      .then(() => (this.#isOpen ? work() : undefined))
      .catch((error: unknown) => this.#refuse(error));
  }

  /** Waits while much is unsent, so a slow reader holds up only its own mail. */
  #send(frame: RelayFrame): Promise<void> | undefined {
    sendTogether(this.#wire);
    const bytes = pack(frame);
    if (this.#socket.bufferedAmount + bytes.length < unsentBytes) return void this.#socket.send(bytes);
    return new Promise((resolve) => this.#socket.send(bytes, () => resolve()));
  }

  #refusalOf(error: unknown): { code: string; message: string } {
    const { code, message } =
      error instanceof Refusal ? error : { code: "failed", message: "the relay could not do that" };
    const cause = error instanceof Refusal ? undefined : (error as Error).name;
    this.#house.log.warn({ team: this.#room?.team, device: this.device, code, cause }, "refused");
    this.#house.metrics.refusals.inc({ code });
    return { code, message };
  }

  #refuse(error: unknown): void {
    void this.#send({ type: "refused", refusal: this.#refusalOf(error) });
    this.#socket.close();
  }
}
