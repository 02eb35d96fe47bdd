export interface Quotas {
  /** Stored mail of one team. */
  mailBytes: number;
  /** Stored envelopes and other requests of one team. */
  perSecond: number;
  /** Enough for a full team whose devices all greet each other at once. */
  livePerSecond: number;
  openInvites: number;
}

export const usualQuotas: Quotas = {
  mailBytes: 256 * 1024 * 1024,
  perSecond: 2000,
  livePerSecond: 20_000,
  openInvites: 20,
};
