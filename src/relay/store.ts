export interface Invite {
  slot: string;
  inviter: string;
  expiresAt: number;
  /** Set by the one device that used it. */
  knock: { device: string; sealed: Buffer } | null;
}

export interface Mail {
  from: string;
  to: string;
  /** Tells apart the mail of one sender to one addressee. */
  name: string;
  envelope: Buffer;
  expiresAt: number;
}

export interface StoredMail {
  /** Rises in the order of storing, and is never used again. */
  cursor: number;
  envelope: Buffer;
}

/** News for whichever relay process has a team's devices connected. */
export type Signal =
  | { type: "roster" }
  | { type: "invites" }
  | { type: "mail"; to: string }
  | { type: "live"; to: string; envelope: Buffer }
  | { type: "gone"; device: string };

/**
 * All that a relay knows beyond its open connections. Each write is atomic, and durable once it resolves.
 * What has expired by `now` is never returned. `test/relay/store-contract.ts` holds the rest of the contract.
 */
export interface RelayStore {
  addToken(tokenHash: string): Promise<void>;
  /** Spends the token and stores the team's first entry, or does neither. */
  found(tokenHash: string, team: string, entry: Buffer): Promise<boolean>;

  roster(team: string, from: number): Promise<Buffer[]>;
  /** False if that index is taken. */
  append(team: string, index: number, entry: Buffer): Promise<boolean>;

  addInvite(team: string, invite: Omit<Invite, "knock">): Promise<void>;
  invites(team: string, now: number): Promise<Invite[]>;
  /** True for the first device, as often as it asks. Its first knock is kept. */
  claimInvite(team: string, slot: string, knock: NonNullable<Invite["knock"]>, now: number): Promise<boolean>;
  endInvite(team: string, slot: string): Promise<void>;

  /** Skips mail whose name is stored already. False, with nothing stored, if the team would exceed `mostBytes`. */
  putMail(team: string, mail: readonly Mail[], mostBytes: number): Promise<boolean>;
  /** The next batch after a cursor, oldest first. */
  mail(team: string, to: string, after: number, now: number): Promise<StoredMail[]>;
  takeMail(team: string, to: string, cursors: readonly number[]): Promise<void>;
  /** All to and from one device. */
  dropMail(team: string, device: string): Promise<void>;

  /** Frees the room of what has expired. */
  sweep(now: number): Promise<void>;

  /** Reaches the team's present subscribers, in order. It is never stored. */
  publish(team: string, signal: Signal): void;
  /** Resolves, once it listens, with a function that stops. */
  subscribe(team: string, listener: (signal: Signal) => void): Promise<() => void>;

  /** Rejects if the store cannot serve. */
  ping(): Promise<void>;
  close(): Promise<void>;
}
