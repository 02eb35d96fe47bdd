export interface Knock {
  device: string;
  sealed: Buffer;
}

export interface Invite {
  slot: string;
  inviter: string;
  expiresAt: number;
  /** Set by the one device that used it. */
  knock: Knock | null;
}

export interface MailItem {
  /** Tells apart the mail of one sender to one addressee. */
  name: string;
  envelope: Buffer;
}

/** What one device puts for another in one request. */
export interface Mail {
  from: string;
  to: string;
  expiresAt: number;
  items: readonly MailItem[];
}

export interface StoredMail {
  /** Rises in the order of storing. Envelopes that were put together may share one, and then come in one batch. */
  cursor: number;
  envelope: Buffer;
}

/** What one connection tells the team's others, on whichever relay they are. */
export type Shout =
  | { type: "live"; from: string; to: string; envelope: Buffer }
  /** A device has connected, so any other connection of its is stale. */
  | { type: "here"; device: string; visit: string }
  | { type: "gone"; device: string };

/** A store announces its own changes, whichever relay made them. A change of roster comes before what relies on it. */
export type Signal =
  | Shout
  | { type: "roster" }
  | { type: "invites" }
  /** `count` is of envelopes that were stored just now, and count towards the team's rate. */
  | { type: "mail"; from: string; to: string; count: number };

/** One team's part of a store. What has expired by `now` is never returned. */
export interface TeamStore {
  /** Spends the token on this team and stores its first entry. False if the token is not good, or the team exists. */
  found(tokenHash: string, entry: Buffer): Promise<boolean>;
  roster(from: number): Promise<Buffer[]>;
  /** False if that index is taken. */
  append(index: number, entry: Buffer): Promise<boolean>;

  addInvite(invite: Omit<Invite, "knock">): Promise<void>;
  invites(now: number): Promise<Invite[]>;
  /** True for the first device, as often as it asks. Its first knock is kept. */
  claimInvite(slot: string, knock: Knock, now: number): Promise<boolean>;
  endInvite(slot: string): Promise<void>;

  /**
   * Skips items whose name is stored already. False, with nothing stored, if the team would exceed `mostBytes`.
   * If it rejects, the first items or all of them may be stored.
   */
  putMail(mail: Mail, mostBytes: number): Promise<boolean>;
  /** The next batch after a cursor, oldest first. */
  mail(to: string, after: number, now: number): Promise<StoredMail[]>;
  takeMail(to: string, cursors: readonly number[]): Promise<void>;
  /** All to and from one device. */
  dropMail(device: string): Promise<void>;

  /** Reaches all that have the team open now, in order. It is never stored. */
  shout(shout: Shout): void;
  close(): void;
}

/**
 * All that a relay knows beyond its open connections. A write is durable once it resolves.
 * `test/relay/store-contract.ts` holds the rest of the contract.
 */
export interface RelayStore {
  /** Random, and the same for all relays that share the data. */
  readonly id: string;
  addToken(tokenHash: string): Promise<void>;
  /** The listener hears all that happens after the first read has resolved. */
  open(team: string, listener: (signal: Signal) => void): TeamStore;
  /** Told when shouts may have been lost. Whoever relied on them must start afresh. */
  onBreak(listener: () => void): void;
  /** Frees the room of what has expired. */
  sweep(now: number): Promise<void>;
  /** Rejects unless the store takes a write now. */
  ping(): Promise<void>;
  close(): Promise<void>;
}
