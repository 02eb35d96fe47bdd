import * as z from "zod";
import type { AlarmCode } from "../../../machines/link/alarms.ts";
import { type Envelope, type Header, type Lane, parseEnvelope } from "./envelope.ts";
import type { Identity } from "./identity.ts";
import { pack, unpack } from "./packing.ts";
import { decrypt, encrypt, exchangeKeys, hash, isSigned, sign } from "./primitives.ts";
import type { Roster } from "./roster.ts";
import { teamKeyOf } from "./roster-entries.ts";

export interface Opened {
  header: Header;
  payload: unknown;
  /** Differs between any two envelopes, also if they hold the same. */
  fingerprint: string;
}

/** `from` is set only once the signature has proved it. */
export interface Rejected {
  alarm: AlarmCode | "departed";
  from: string | null;
}

const digestOf = (bound: Buffer, encrypted: Buffer): Buffer => hash("envelope", [bound, encrypted]);

/** Seals and opens one device's envelopes, under one state of the roster. */
export class TeamCipher {
  readonly #self: Identity;
  readonly #roster: Roster;
  readonly #keys = new Map<string, { receive: Buffer; send: Buffer }>();

  constructor(self: Identity, roster: Roster) {
    this.#self = self;
    this.#roster = roster;
  }

  seal(to: string, lane: Lane, seq: number, payload: unknown): Buffer {
    const { team, epochs, hashes } = this.#roster;
    const position = { team, epoch: epochs.length, length: hashes.length, head: hashes.at(-1) as Buffer };
    const bound = pack({ ...position, from: this.#self.id, to, lane, seq } satisfies Header);
    const encrypted = encrypt(pack(payload), bound, this.#keysWith(to, epochs.length).send);
    return pack({ bound, encrypted, signature: sign(digestOf(bound, encrypted), this.#self.sign) } satisfies Envelope);
  }

  open(bytes: Buffer): Opened | Rejected {
    try {
      return this.#open(bytes);
    } catch {
      return { alarm: "altered", from: null };
    }
  }

  #open(bytes: Buffer): Opened | Rejected {
    const { header, bound, encrypted, signature } = parseEnvelope(bytes);
    const { team, members, departed, hashes } = this.#roster;
    const { from } = header;
    const sender = members.get(from);
    if (!sender) return { alarm: departed.has(from) ? "departed" : "stranger", from: null };
    if (!isSigned(digestOf(bound, encrypted), signature, sender.keys.sign)) return { alarm: "altered", from: null };
    if (header.team !== team || header.to !== this.#self.id) return { alarm: "readdressed", from };
    if (header.length > hashes.length) return { alarm: "withheld", from };
    if (!hashes[header.length - 1]?.equals(header.head)) return { alarm: "fork", from };
    // What was taken from a device is forgotten when it goes, so what was sent before that must not count again.
    const together = Math.max(sender.since, members.get(this.#self.id)?.since ?? Number.POSITIVE_INFINITY);
    if (header.length < together) return { alarm: "repeated", from };
    const payload = unpack(z.unknown(), decrypt(encrypted, bound, this.#keysWith(from, header.epoch).receive));
    return { header, payload, fingerprint: signature.toString("latin1", 0, 16) };
  }

  /** The team key alone would let every member, and so one removed later, read what two others say. */
  #keysWith(device: string, epoch: number): { receive: Buffer; send: Buffer } {
    const known = this.#keys.get(`${device}/${epoch}`);
    if (known) return known;
    const member = this.#roster.members.get(device);
    if (!member) throw new Error("not a member");
    const teamKey = teamKeyOf(this.#self, this.#roster, epoch);
    const { receive, send } = exchangeKeys(this.#self.box, member.keys.box);
    const keys = { receive: hash("envelope", [receive], teamKey), send: hash("envelope", [send], teamKey) };
    this.#keys.set(`${device}/${epoch}`, keys);
    return keys;
  }
}
