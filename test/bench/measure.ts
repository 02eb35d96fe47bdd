export function quantile(values, fraction) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))];
}

export const median = (values) => quantile(values, 0.5);

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Medians of two measurements taken in turns, the order alternating, so that the machine's moods hit both alike. */
export async function interleaved(pairs, baseline, ours) {
  const samples = { baseline: [], ours: [] };
  for (let pair = 0; pair < pairs; pair++) {
    const order = pair % 2 ? ["baseline", "ours"] : ["ours", "baseline"];
    for (const side of order) samples[side].push(await { baseline, ours }[side]());
  }
  return { baseline: median(samples.baseline), ours: median(samples.ours) };
}

export const figure = (value, unit) =>
  `${Number(value.toPrecision(3)).toLocaleString("en", { maximumFractionDigits: 4 })} ${unit}`;

/** A row whose target is a multiple of its baseline: give `atMost` or `atLeast`. */
export function ratioRow({ what, baseline, ours, unit, atMost, atLeast }) {
  const ratio = ours / baseline;
  return {
    what,
    baseline: figure(baseline, unit),
    ours: `${figure(ours, unit)} (${ratio.toFixed(2)}×)`,
    target: atMost ? `≤ ${atMost}×` : `≥ ${atLeast}×`,
    met: atMost ? ratio <= atMost : ratio >= atLeast,
  };
}
