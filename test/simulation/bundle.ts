import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { build } from "esbuild";

const folder = import.meta.dirname;
const root = resolve(folder, "../..");

/** The product's modules that only reach for the computer or drive another program. `edges/programs.ts` stands in for them. */
const programs = new Set([
  "extension/process-facts.ts",
  "src/procs/processes.ts",
  "src/protocol/standing-line.ts",
  "src/queue/notifier.ts",
  "src/train/check.ts",
  "src/train/commit-writer.ts",
  "src/train/half-landed.ts",
  "src/train/obstacles.ts",
  "src/train/pull-request.ts",
  "src/train/run-shell.ts",
  "src/train/slots.ts",
]);

const edges = {
  name: "edges",
  setup(bundler) {
    bundler.onResolve({ filter: /^node:(fs|fs\/promises|child_process|net|timers\/promises)$/ }, ({ importer }) =>
      importer.includes("node_modules") ? undefined : { path: "node", namespace: "edge" },
    );
    // CommonJS, so that importing a function is free, and only calling one that is not simulated fails.
    bundler.onLoad({ filter: /./, namespace: "edge" }, () => ({
      contents: 'module.exports = require("./edges/node.ts")',
      resolveDir: folder,
    }));
    bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ path, resolveDir }) =>
      programs.has(relative(root, resolve(resolveDir, path))) ? { path: join(folder, "edges/programs.ts") } : undefined,
    );
  },
};

const planting = ({ file, from, to }) => ({
  name: "planted bug",
  setup(bundler) {
    const source = readFileSync(join(root, file), "utf8");
    if (source.split(from).length !== 2) throw new Error(`${file} must hold this exactly once: ${from}`);
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) =>
      path === join(root, file) ? { contents: source.replace(from, () => to), loader: "ts" } : undefined,
    );
  },
});

/** The product's source, bundled with the simulated world in place of the real one, and perhaps with one bug. */
export async function loadSimulation(bug) {
  const scratch = mkdtempSync(join(tmpdir(), "sb-simulation-"));
  const outfile = join(scratch, "simulation.cjs");
  try {
    await build({
      entryPoints: [join(folder, "simulate.ts")],
      outfile,
      bundle: true,
      platform: "node",
      mainFields: ["module", "main"],
      inject: [join(folder, "edges/globals.ts")],
      define: {
        BUILT_MANIFEST: JSON.stringify('{"version":"0.0.0","commands":[]}'),
        BUILT_AGENT_MANIFEST: JSON.stringify(
          '{"version":"0.0.0","commands":[{"name":"ask","waits":true},{"name":"queue.dialog","waits":true}]}',
        ),
        "import.meta.dirname": '"/dist"',
      },
      plugins: [edges, ...(bug ? [planting(bug)] : [])],
      logLevel: "error",
    });
    return createRequire(import.meta.url)(outfile);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}
