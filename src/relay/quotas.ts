export interface Quotas {
  /** Stored mail of one team. */
  mailBytes: number;
  /** Envelopes and requests of one team. */
  perSecond: number;
  openInvites: number;
}

export const usualQuotas: Quotas = { mailBytes: 256 * 1024 * 1024, perSecond: 2000, openInvites: 20 };
