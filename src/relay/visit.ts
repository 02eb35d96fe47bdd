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
import type { Quotas } from "./quotas.ts";
import { type Desk, passOn, serveRequest } from "./requests.ts";
import type { Guest, Room } from "./room.ts";
import type { RelayStore, Signal } from "./store.ts";
import { tokenHash } from "./tokens.ts";

export interface House {
  store: RelayStore;
  quotas: Quotas;
  log: Logger;
  enter(team: string, guest: Guest): Room;
  leave(room: Room, guest: Guest): void;
}

const helloMs = 10_000;
/** A device that reads this little gets no more live envelopes. */
const backlogBytes = 4 * 1024 * 1024;

const noInvite = (): Refusal =>
  new Refusal("no-invite", "the invite has expired, was used or cancelled, or other words were picked");

/** One device's connection for one team: proves who it is, then carries its requests and its mail. */
export class Visit implements Guest {
  device = "";
  readonly #socket: WebSocket;
  readonly #house: House;
  #room: Room | undefined;
  /** Set once it is welcomed as a member. */
  #desk: Desk | undefined;
  /** What is pushed goes one piece after another, so that a roster change comes before mail that relies on it. */
  #pushing: Promise<void> = Promise.resolve();
  #slot: string | null = null;
  #entriesSent = 0;
  #cursor = 0;
  #isMailDue = false;
  #isReplaced = false;

  constructor(socket: WebSocket, house: House) {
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
      house.leave(this.#room, this);
      if (this.#desk && !this.#isReplaced) house.store.publish(this.#room.team, { type: "gone", device: this.device });
    });
    void this.#send({ type: "challenge", challenge });
  }

  hear(signal: Signal): void {
    const room = this.#room as Room;
    if (signal.type === "roster") this.#inTurn(() => this.#follow(room));
    else if (signal.type === "invites") this.#inTurn(() => (this.#desk ? this.#pushKnocks(room) : this.#follow(room)));
    else if (!this.#desk) return;
    else if (signal.type === "gone") this.#inTurn(() => this.#send(signal));
    else if (signal.to !== this.device) return;
    else if (signal.type === "mail") this.#pushMailSoon(room);
    else if (this.#socket.bufferedAmount < backlogBytes) {
      this.#inTurn(async () => void this.#send({ type: "live", envelope: signal.envelope }));
    }
  }

  async #greet({ team, keys, signature, known, found, knock }: Hello, challenge: Buffer): Promise<void> {
    if (!isSigned(helloDigest(challenge, team), signature, keys.sign))
      throw new Refusal("bad-hello", "wrong signature");
    const { store } = this.#house;
    this.device = deviceIdOf(keys);
    this.#entriesSent = known;
    const room = this.#house.enter(team, this);
    this.#room = room;
    const roster = await room.refresh();
    if (found && roster.hashes.length === 0) {
      extended(roster, found.entry);
      if (!(await store.found(tokenHash(found.token), team, found.entry))) {
        throw new Refusal("bad-token", "the token is unknown or was used. Get a new one with straw-relay token");
      }
      this.#house.log.info({ team }, "team founded");
    } else if (knock && !roster.members.has(this.device)) {
      const claim = { device: this.device, sealed: knock.sealed };
      if (!(await store.claimInvite(team, knock.slot, claim, Date.now()))) throw noInvite();
      this.#slot = knock.slot;
      store.publish(team, { type: "invites" });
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
    const invites = this.#slot ? await this.#house.store.invites(room.team, Date.now()) : [];
    const { members, departed, hashes } = await room.refresh();
    if (!members.has(this.device)) {
      if (invites.some(({ slot }) => slot === this.#slot)) return;
      if (this.#slot) throw noInvite();
      await this.#pushRoster(room, departed.get(this.device) ?? 0);
      throw new Refusal("not-member", "this relay has no such team, or this device is not in it");
    }
    await this.#pushRoster(room, hashes.length);
    if (!this.#desk) await this.#welcome(room, hashes.at(-1) as Buffer);
  }

  async #welcome(room: Room, head: Buffer): Promise<void> {
    for (const other of room.guests) {
      if (other === this || other.device !== this.device || !(other instanceof Visit)) continue;
      other.#isReplaced = true;
      other.#socket.terminate();
    }
    this.#slot = null;
    this.#desk = { device: this.device, room, store: this.#house.store, quotas: this.#house.quotas };
    await this.#send({ type: "welcome", head });
    await this.#pushKnocks(room);
    this.#pushMailSoon(room);
  }

  async #pushRoster({ team }: Room, length: number): Promise<void> {
    const due = (await this.#house.store.roster(team, this.#entriesSent)).filter(
      (_, index) => this.#entriesSent + index < length,
    );
    while (due.length > 0) {
      const entries = due.splice(0, firstBatch(due, (entry) => entry.length).length);
      await this.#send({ type: "roster", from: this.#entriesSent, entries });
      this.#entriesSent += entries.length;
    }
  }

  async #pushKnocks({ team }: Room): Promise<void> {
    for (const { slot, inviter, knock } of await this.#house.store.invites(team, Date.now())) {
      if (knock && inviter === this.device) await this.#send({ type: "knock", slot, sealed: knock.sealed });
    }
  }

  #pushMailSoon(room: Room): void {
    if (this.#isMailDue) return;
    this.#isMailDue = true;
    this.#inTurn(async () => {
      this.#isMailDue = false;
      const mail = await this.#house.store.mail(room.team, this.device, this.#cursor, Date.now());
      if (mail.length === 0) return;
      if (room.roster.hashes.length > this.#entriesSent) await this.#follow(room);
      this.#cursor = mail.at(-1)?.cursor ?? this.#cursor;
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
    if (frame.type === "take") return desk.store.takeMail(desk.room.team, this.device, frame.cursors);
    const refusal = await serveRequest(desk, frame.request).then(
      () => null,
      (error: unknown) => this.#refusalOf(error),
    );
    const answer = (): Promise<void> => this.#send({ type: "answer", id: frame.id, refusal });
    // One who lost a race for the roster gets the winner's entry first, and can try again at once.
    if (refusal?.code === "fork") this.#inTurn(() => this.#follow(desk.room).then(answer));
    else await answer();
  }

  #inTurn(work: () => Promise<void>): void {
    this.#pushing = this.#pushing
      .then(() => (this.#socket.readyState === this.#socket.OPEN ? work() : undefined))
      .catch((error: unknown) => this.#refuse(error));
  }

  /** Resolves once the frame has left, so a slow reader holds up only its own mail. */
  #send(frame: RelayFrame): Promise<void> {
    return new Promise((resolve) => this.#socket.send(pack(frame), () => resolve()));
  }

  #refusalOf(error: unknown): { code: string; message: string } {
    const { code, message } =
      error instanceof Refusal ? error : { code: "failed", message: "the relay could not do that" };
    const cause = error instanceof Refusal ? undefined : (error as Error).name;
    this.#house.log.warn({ team: this.#room?.team, device: this.device, code, cause }, "refused");
    return { code, message };
  }

  #refuse(error: unknown): void {
    void this.#send({ type: "refused", refusal: this.#refusalOf(error) });
    this.#socket.close();
  }
}
