import type { Address, Undelivered } from "../../actors/link/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { mailMs } from "../../machines/link/limits.ts";
import type { Refusal } from "../../machines/refusal.ts";
import { firstBatch, pingMs } from "../relay/frames.ts";
import { pack } from "./crypto/packing.ts";
import { bytesPerMs } from "./relay-line.ts";
import type { Team } from "./team.ts";

const receiptMs = 10_000;
/** A device that has gone to sleep looks online until the relay has missed its answer to a ping. */
const silenceMs = 3 * pingMs;
const idleLookMs = 3_600_000;
const retryMs = { tooFast: 500, other: 20_000 };

export interface Parcel {
  kind: string;
  body: unknown;
  at: number;
  /** Rises with the clock too, so that a device which is restored from a backup uses none twice. */
  seq: number;
}

/** A parcel as it travels. `after` is the number of the one before it, or 0 if that is confirmed or given up. */
export interface Numbered {
  seq: number;
  payload: Omit<Parcel, "seq"> & { after: number };
}

/** Parcels lie in places from 1 on. Those above `settled`, up to `sent`, wait for their receipt. */
export interface Progress {
  sent: number;
  settled: number;
  lastSeq: number;
}

export interface OutgoingParts {
  runtime: Runtime;
  parcels: Collection<Parcel>;
  progress: Collection<Progress>;
  isOnline(team: Team, device: string): boolean;
  /** In a live envelope, which the relay's store has no part in. */
  sendDirectly(team: Team, device: string, parcel: Numbered): void;
  bodyOf(parcel: Parcel): unknown;
  settled(parcel: Parcel, why: Undelivered | null, to: Address): void;
}

/**
 * Mail to one device. It stays here until that device's own receipt, whatever the relay says, and is sealed
 * as it leaves, so always under the newest key. One batch is under way at a time, which keeps the order.
 */
export class Outgoing {
  readonly #team: Team;
  readonly #device: string;
  readonly #key: string;
  readonly #parts: OutgoingParts;
  /** Only mail that is on disk may leave: what is rolled back was never sent. */
  #committed: Progress;
  /** The last place that the relay has taken on this connection. */
  #handedOver = 0;
  #round = 0;
  #isBusy = false;
  #isRefused = false;
  #wasAskedAgain = false;
  /** How long an addressee that is online has confirmed nothing. */
  #silentMs = 0;
  /** How far into that silence its mail was last sent directly. */
  #bypassedAtMs = 0;
  #cancelRetry: (() => void) | undefined;
  /** Set while a receipt is awaited. Further mail does not put that off. */
  #cancelWait: (() => void) | undefined;

  constructor(team: Team, device: string, key: string, parts: OutgoingParts) {
    this.#team = team;
    this.#device = device;
    this.#key = key;
    this.#parts = parts;
    this.#committed = this.#progress();
  }

  get backlog(): number {
    const { sent, settled } = this.#progress();
    return sent - settled;
  }

  add(parcel: Omit<Parcel, "seq">): void {
    const { sent, settled, lastSeq } = this.#progress();
    const seq = Math.max(lastSeq + 1, parcel.at * 1000);
    this.#parts.parcels.put(`${this.#key}/${sent + 1}`, { ...parcel, seq });
    this.#record({ sent: sent + 1, settled, lastSeq: seq });
  }

  /** Its addressee has confirmed all up to this number. */
  confirm(through: number): void {
    this.#settleWhile(({ seq }) => seq <= through, null);
  }

  /** Its addressee is out of the team. */
  end(): void {
    this.#settleWhile(() => true, "parted");
    this.#parts.progress.delete(this.#key);
  }

  /** Sends all that has no receipt. The relay skips what it still has. */
  resend(): void {
    this.#round++;
    this.#handedOver = 0;
    this.#expire();
    this.#flush();
  }

  /** Its addressee has seen a gap. Once for each wait: if the relay skips the missing one, it would ask without end. */
  askedAgain(): void {
    if (this.#wasAskedAgain) return;
    this.#wasAskedAgain = true;
    this.resend();
  }

  /** Its receipts may have been lost with its last connection, which is nobody's fault. */
  addresseeArrived(): void {
    this.#startOver();
    this.#awaitReceipt(receiptMs / 5, () => this.resend());
  }

  get #isExpected(): boolean {
    return this.#parts.isOnline(this.#team, this.#device);
  }

  #settleWhile(isOver: (parcel: Parcel) => boolean, why: Undelivered | null): void {
    const progress = this.#progress();
    const over: Parcel[] = [];
    let { settled } = progress;
    for (let next = this.#parcel(settled + 1); next && isOver(next); next = this.#parcel(settled + 1)) {
      this.#parts.parcels.delete(`${this.#key}/${++settled}`);
      over.push(next);
    }
    if (over.length > 0) this.#record({ ...progress, settled });
    for (const parcel of over) this.#parts.settled(parcel, why, { team: this.#team.id, device: this.#device });
  }

  #record(progress: Progress): void {
    this.#parts.progress.put(this.#key, progress);
    this.#parts.runtime.transaction.afterCommit(() => {
      if (progress.settled > this.#committed.settled) this.#startOver();
      this.#committed = progress;
      // After the rest of this commit's work, so that what was committed together travels together.
      queueMicrotask(() => this.#flush());
    });
  }

  #flush(): void {
    if (this.#isBusy) return;
    const first = Math.max(this.#handedOver, this.#committed.settled) + 1;
    const sealed = this.#sealedFrom(first);
    // A smaller batch may still fit a quota that refused the last one.
    const envelopes = firstBatch(this.#isRefused ? sealed.take(1) : sealed, ({ length }) => length);
    if (envelopes.length > 0) void this.#put(envelopes, first + envelopes.length - 1);
    else if (this.#isExpected) this.#awaitReceipt(receiptMs, () => this.#overdue());
    else this.#awaitReceipt(idleLookMs, () => this.resend());
  }

  *#numberedFrom(first: number): Generator<Numbered> {
    let after = this.#parcel(first - 1)?.seq ?? 0;
    for (let place = first; place <= this.#committed.sent; place++) {
      const parcel = this.#parcel(place);
      if (!parcel) return;
      const { kind, at, seq } = parcel;
      yield { seq, payload: { kind, body: this.#parts.bodyOf(parcel), at, after } };
      after = seq;
    }
  }

  *#sealedFrom(first: number): Generator<Buffer> {
    for (const { seq, payload } of this.#numberedFrom(first)) {
      const envelope = this.#team.seal(this.#device, "mail", seq, payload);
      if (!envelope) return;
      yield envelope;
    }
  }

  async #put(envelopes: Buffer[], last: number): Promise<void> {
    const round = this.#round;
    this.#isBusy = true;
    this.#cancelRetry?.();
    const refusal = await this.#team.line.request({ type: "put", envelopes }).catch((error: Refusal) => error);
    this.#isBusy = false;
    this.#isRefused = refusal?.code === "relay-quota";
    if (this.#isRefused) this.#team.alarm("quota");
    if (!refusal && round === this.#round) this.#handedOver = last;
    if (!refusal || round !== this.#round || (this.#isRefused && envelopes.length > 1)) return this.#flush();
    this.#cancelRetry = this.#later(refusal.code === "relay-too-fast" ? retryMs.tooFast : retryMs.other, () => {
      this.#expire();
      this.#flush();
    });
  }

  /** Sending again is not enough: a store that has gone back in time can hold mail that it never offers. */
  #overdue(): void {
    if (this.#isExpected) {
      this.#silentMs += receiptMs;
      this.#bypassStore();
      if (this.#silentMs >= silenceMs) this.#team.alarm("dropped", this.#device);
    }
    this.resend();
  }

  /** Not while a slow line may still be carrying the last copy: more would pile up, until the relay ends that line. */
  #bypassStore(): void {
    const sizeOf = (parcel: Numbered): number => pack(parcel).length;
    const batch = firstBatch(this.#numberedFrom(this.#committed.settled + 1), sizeOf);
    const bytes = batch.reduce((sum, parcel) => sum + sizeOf(parcel), 0);
    if (this.#silentMs - this.#bypassedAtMs < bytes / bytesPerMs) return;
    this.#bypassedAtMs = this.#silentMs;
    for (const parcel of batch) this.#parts.sendDirectly(this.#team, this.#device, parcel);
  }

  #awaitReceipt(ms: number, inVain: () => void): void {
    this.#cancelWait ??= this.#later(ms, () => {
      this.#cancelWait = undefined;
      this.#wasAskedAgain = false;
      inVain();
    });
  }

  #startOver(): void {
    this.#cancelWait?.();
    this.#cancelWait = undefined;
    this.#wasAskedAgain = false;
    this.#silentMs = 0;
    this.#bypassedAtMs = 0;
  }

  /** Nothing, unless mail waits. */
  #later(ms: number, run: () => void): (() => void) | undefined {
    return this.#committed.sent > this.#committed.settled ? this.#parts.runtime.clock.after(ms, run) : undefined;
  }

  #expire(): void {
    this.#parts.runtime.transaction.insist(() => this.#settleWhile(({ at }) => at < Date.now() - mailMs, "expired"));
  }

  #parcel(place: number): Parcel | undefined {
    return this.#parts.parcels.get(`${this.#key}/${place}`);
  }

  #progress(): Progress {
    return this.#parts.progress.get(this.#key) ?? { sent: 0, settled: 0, lastSeq: 0 };
  }
}
