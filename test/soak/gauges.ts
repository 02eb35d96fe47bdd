import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { median } from "../bench/measure.ts";

const tables = ["actors", "states", "keys", "labels", "journal"];

function readDatabase(site) {
  const database = new DatabaseSync(site.paths.database, { readOnly: true, timeout: 5000 });
  const ofTables = tables.map((name) => `SELECT '${name}' name, count(*) n FROM ${name}`).join(" UNION ALL ");
  const counts = database.prepare(`${ofTables} UNION ALL SELECT collection, count(*) FROM documents GROUP BY 1`).all();
  const { bytes } = database
    .prepare("SELECT page_count * page_size bytes FROM pragma_page_count, pragma_page_size")
    .get();
  database.close();
  return {
    "net.db, KB": bytes / 1024,
    "all rows": counts.reduce((total, { n }) => total + n, 0),
    "folders in agents/": readdirSync(join(site.paths.state, "agents")).length,
    ...Object.fromEntries(counts.map(({ name, n }) => [`rows of ${name}`, n])),
  };
}

const readProcess = (pid) => ({
  "memory, MB": readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] / 1024,
  descriptors: readdirSync(`/proc/${pid}/fd`).length,
});

/** How far the last third's median may lie above the middle third's: a share, and an amount for small counts. */
const slack = {
  "memory, MB": [0.1, 5],
  descriptors: [0.1, 3],
  "net.db, KB": [0.1, 0],
  "all rows": [0.1, 0],
  "folders in agents/": [0.15, 8],
};
/** Each table and collection is judged by itself, since a slow leak would vanish in the sum. */
const slackOfRows = [0.15, 15];
/** A shorter run ends while its histories still fill, and the heap with them. */
const minutesToSettle = { descriptors: 6, others: 30 };

/** Readings of each site's database, and of the server that is never killed. */
export class Gauges {
  #readings = new Map();

  read(site, pid) {
    const reading = { at: Date.now(), values: { ...readDatabase(site), ...(pid && readProcess(pid)) } };
    this.#readings.set(site.name, [...(this.#readings.get(site.name) ?? []), reading]);
  }

  /** The first third is for filling up. A collection is shown if it gained five rows. */
  report(tally, minutes) {
    console.log("\n| Median in each third of the run | First | Second | Last | Peak | |\n|---|---|---|---|---|---|");
    for (const [site, readings] of this.#readings) {
      const [from, to] = [readings[0].at, readings.at(-1).at + 1];
      const thirds = Object.groupBy(readings, ({ at }) => Math.floor((3 * (at - from)) / (to - from)));
      for (const what of new Set(readings.flatMap(({ values }) => Object.keys(values)))) {
        const valuesOf = (some = []) => some.map(({ values }) => values[what] ?? 0);
        const [first, second, last] = [0, 1, 2].map((third) => median(valuesOf(thirds[third])));
        if (!(what in slack) && last - second < 5) continue;
        const [share, amount] = slack[what] ?? slackOfRows;
        const isJudged = minutes >= (minutesToSettle[what] ?? minutesToSettle.others);
        const isFlat = last <= second * (1 + share) + amount;
        const shown = [first, second, last, Math.max(...valuesOf(readings))].map((value) => Number(value?.toFixed(1)));
        console.log(`| ${site}: ${what} | ${shown.join(" | ")} | ${isJudged ? (isFlat ? "flat" : "GROWS") : ""} |`);
        if (isJudged && !isFlat) tally.failures.push(`${site}: ${what} grows`);
      }
    }
  }
}
