/** Cars judged by a check, and those of them that failed it. Old cars weigh less, so the counts are fractions. */
export interface TrackRecord {
  cars: number;
  failed: number;
}

export const noRecord: TrackRecord = { cars: 0, failed: 0 };

/** A car's weight halves over about 230 later ones. */
const memory = 0.997;
/** A new project is taken for 1%, which sends a whole train through one check. A few failures outweigh it. */
const prior: TrackRecord = { cars: 10, failed: 0.1 };

export function learn(record: TrackRecord, failed: boolean): TrackRecord {
  return { cars: record.cars * memory + 1, failed: record.failed * memory + Number(failed) };
}

export const failureRateOf = ({ cars, failed }: TrackRecord): number => (failed + prior.failed) / (cars + prior.cars);
