/** Pauses that grow: each is `factor` times the one before. */
export interface BackOff {
  firstMs: number;
  factor?: number;
  longestMs?: number;
}

/** The pause that follows `earlier` others. */
export const pauseMs = ({ firstMs, factor = 2, longestMs = Infinity }: BackOff, earlier: number): number =>
  Math.min(firstMs * factor ** earlier, longestMs);
