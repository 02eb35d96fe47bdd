import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { median } from "../bench/measure.ts";

/** Logs that fill for longer than a soak runs, each with its bound and the slack of its trimming. */
const bounds = {
  receipt: 21_000,
  "settled-message": 21_000,
  "spend-call": 55_000,
  "spend-cursor": 100_000,
  spend: 205_000,
  "train-car": 20_100,
  "train-of": 20_100,
  "train-check": 20_100,
  "train-head": 20_100,
  "train-merge": 20_100,
  "train-log-tail": 600,
  "link-letter": 2200,
  "link-letter-text": 2200,
  "lost-session": 1000,
  "tower-digest": 400,
  "tower-past-run": 100,
};

function readDatabase(site, tally) {
  const database = new DatabaseSync(site.paths.database, { readOnly: true, timeout: 5000 });
  const tables = ["actors", "states", "keys", "journal"].map(
    (name) => `SELECT '${name}' name, count(*) n FROM ${name}`,
  );
  const counts = database
    .prepare(`${tables.join(" UNION ALL ")} UNION ALL SELECT collection, count(*) FROM documents GROUP BY 1`)
    .all();
  const { bytes } = database
    .prepare("SELECT page_count * page_size bytes FROM pragma_page_count, pragma_page_size")
    .get();
  database.close();
  for (const { name, n } of counts) if (n > bounds[name]) tally.fail(`${site.name} stores ${n} of ${name}`);
  const sum = (rows) => rows.reduce((total, { n }) => total + n, 0);
  const unbounded = counts.filter(({ name }) => !bounds[name] && name !== "journal");
  return {
    "net.db, MB": bytes / 2 ** 20,
    "journal rows": counts.find(({ name }) => name === "journal").n,
    "rows of logs that fill to a fixed count": sum(counts.filter(({ name }) => bounds[name])),
    "all other rows": sum(unbounded),
    "folders in agents/": readdirSync(join(site.paths.state, "agents")).length,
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
  "journal rows": [0.1, 200],
  "all other rows": [0.15, 30],
  "folders in agents/": [0.15, 8],
};

/** Readings of each site's database, and of the server that is never killed. */
export class Gauges {
  #series = new Map();

  read(site, tally, pid) {
    const readings = { ...readDatabase(site, tally), ...(pid && readProcess(pid)) };
    for (const [what, value] of Object.entries(readings)) {
      const name = `${site.name}: ${what}`;
      if (!this.#series.has(name)) this.#series.set(name, { what, samples: [] });
      this.#series.get(name).samples.push({ at: Date.now(), value });
    }
  }

  /** The first third is for filling up. */
  report(tally, isLongEnough) {
    console.log("\n| Median in each third of the run | First | Second | Last | Peak | |\n|---|---|---|---|---|---|");
    for (const [name, { what, samples }] of this.#series) {
      const [from, to] = [samples[0].at, samples.at(-1).at + 1];
      const thirds = Object.groupBy(samples, ({ at }) => Math.floor((3 * (at - from)) / (to - from)));
      const [first, second, last] = [0, 1, 2].map((third) => median((thirds[third] ?? []).map(({ value }) => value)));
      const isJudged = isLongEnough && what in slack;
      const isFlat = isJudged && last <= second * (1 + slack[what][0]) + slack[what][1];
      const figures = [first, second, last, Math.max(...samples.map(({ value }) => value))];
      const shown = figures.map((value) => Number(value?.toFixed(1))).join(" | ");
      console.log(`| ${name} | ${shown} | ${isJudged ? (isFlat ? "flat" : "GROWS") : ""} |`);
      if (isJudged && !isFlat) tally.failures.push(`${name} grows`);
    }
  }
}
