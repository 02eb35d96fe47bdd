import { createHash } from "node:crypto";
import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { ELK } from "elkjs/lib/elk-api.js";
import { type BuildOptions, build } from "esbuild";
import { charts } from "../../machines/charts.ts";
import { outline } from "../../machines/outline.ts";
import { drawChart } from "./draw-chart.ts";

const root = join(import.meta.dirname, "..", "..");
const cache = join(root, "node_modules", ".cache", "straw-boss-charts");
const layoutSources = [
  "src/page/draw-chart.ts",
  "src/page/chart-graph.ts",
  "src/page/fold-outline.ts",
  "src/protocol/chart-drawing.ts",
];
const require = createRequire(import.meta.url);

/** Laying out takes longer than the rest of the build, so a chart that has not changed comes from a cache. */
async function writeCharts(folder: string): Promise<void> {
  await Promise.all([mkdir(cache, { recursive: true }), mkdir(folder, { recursive: true })]);
  const sources = await Promise.all(layoutSources.map((file) => readFile(join(root, file), "utf8")));
  let elk: ELK | undefined;
  for (const { name, machine } of charts) {
    const chart = outline(machine);
    const inputs = JSON.stringify([chart, sources, require("elkjs/package.json").version]);
    const cached = join(cache, createHash("sha256").update(inputs).digest("hex"));
    let drawing = await readFile(cached, "utf8").catch(() => null);
    if (drawing === null) {
      elk ??= new (require("elkjs/lib/elk.bundled.js"))() as ELK;
      drawing = JSON.stringify(await drawChart(elk, chart));
      const partial = `${cached}.${crypto.randomUUID()}`;
      await writeFile(partial, drawing);
      await rename(partial, cached);
    }
    await writeFile(join(folder, `chart-${name}.json`), drawing);
  }
}

/** Bundles `web/` into the folder that the page listener serves. */
export async function buildPage(shared: BuildOptions, folder: string): Promise<void> {
  const options: BuildOptions = {
    ...shared,
    entryNames: "[name]",
    outdir: folder,
    format: "esm",
    minify: true,
    loader: { ".html": "copy", ".svg": "copy", ".webmanifest": "copy" },
  };
  await Promise.all([
    build({ ...options, entryPoints: ["web/main.tsx", "web/index.html", "web/icon.svg"], splitting: true }),
    // Apart from the rest, since a phone that is not paired may load nothing else.
    build({ ...options, entryPoints: ["web/phone/pair.ts", "web/phone/pair.html"] }),
    build({ ...options, entryPoints: ["web/phone/notifier.ts", "web/phone/app.webmanifest"], format: "iife" }),
    writeCharts(folder),
  ]);
}
