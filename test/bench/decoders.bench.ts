import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decoders } from "../fuzz/decoders.ts";
import { heapCapMb, outcomesUnderCap } from "../fuzz/under-cap.ts";
import { figure, interleaved, ratioRow, timed } from "./measure.ts";

const warmUpMs = 50;

/** Microseconds for one reading at a size, and at ten times that. Quick ones are timed in batches of about 3 ms. */
async function tenfold({ of, read }, size, pairs) {
  const timers = [];
  for (const input of [of(size), of(10 * size)]) {
    const batch = async (count) =>
      (await timed(async () => {
        for (let done = 0; done < count; done++) await read(input);
      })) / count;
    // Sized before the compiler has seen it, a batch would be far shorter than the other size's.
    for (const end = performance.now() + warmUpMs; performance.now() < end; ) await batch(1);
    const count = Math.ceil(3 / (await batch(2)));
    timers.push(async () => 1000 * (await batch(count)));
  }
  return interleaved(pairs, ...timers);
}

export default async function bench() {
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  const rows = [];
  const nearLimit = [];
  for (const [name, decoder] of Object.entries(decoders(folder)).filter(([, { of }]) => of)) {
    const { usual, largest, unit } = decoder;
    const what = `Reading ${name} of ${usual * 10} ${unit}, against ${usual}`;
    rows.push(ratioRow({ what, ...(await tenfold(decoder, usual, 101)), unit: "µs", atMost: 10 }));
    const { baseline, ours } = await tenfold(decoder, largest / 10, 5);
    nearLimit.push(`${name} ${(ours / baseline).toFixed(1)}×`);
  }
  rmSync(folder, { recursive: true });
  const outcomes = await outcomesUnderCap();
  const slowest = outcomes.toSorted((a, b) => b.ms - a.ms)[0];
  return [
    ...rows,
    { what: "The same near each limit, against a tenth of it", ours: nearLimit.join(", ") },
    {
      what: `The slowest refusal of ${outcomes.length} inputs past a limit, in a heap of ${heapCapMb} MB`,
      ours: `${figure(slowest.ms, "ms")} (${slowest.what})`,
      target: "≤ 1,000 ms",
      met: slowest.ms <= 1000,
    },
  ];
}
