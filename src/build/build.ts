import { chmod, copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { buildPage } from "../page/build-page.ts";
import { forAgents, makeManifest } from "./make-manifest.ts";

const root = join(import.meta.dirname, "..", "..");
const dist = join(root, "dist");
const manifest = makeManifest();
/** As text, since V8 reads JSON faster than an object literal. */
const defined = (data: object): string => JSON.stringify(JSON.stringify(data));

/** `dial` uses only ws's framing. The rest of ws loads these at once, and no door should wait for them. */
const framingOnly: Plugin = {
  name: "ws-framing-only",
  setup(bundler) {
    bundler.onResolve({ filter: /^(crypto|https?|tls|zlib)$/ }, ({ path, importer }) =>
      /node_modules[/\\]ws[/\\]/.test(importer) ? { path, namespace: "unused" } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "module.exports = {};" }));
  },
};

const lateMsgpack: Plugin = {
  name: "late-msgpack",
  setup(bundler) {
    bundler.onResolve({ filter: /^msgpackr\// }, ({ importer }) =>
      importer === join(root, "extension", "msgpack.ts")
        ? undefined
        : { path: join(root, "extension", "late-msgpack.ts") },
    );
  },
};

const shared: BuildOptions = {
  absWorkingDir: root,
  bundle: true,
  logLevel: "warning",
  define: { BUILT_MANIFEST: defined(manifest), BUILT_AGENT_MANIFEST: defined(forAgents(manifest)) },
};

const node: BuildOptions = {
  // Less source to read, hash and hold. Names stay, so that a stack trace still says where.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: "none",
  lineLimit: 160,
  ...shared,
  platform: "node",
  target: "node22.19",
  mainFields: ["module", "main"],
  external: ["sodium-native", "bufferutil", "utf-8-validate"],
  define: { ...shared.define, "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" },
};

/** CommonJS starts sooner than a module does. */
const script: BuildOptions = {
  ...node,
  format: "cjs",
  define: { ...node.define, "import.meta.dirname": "globalThis.sbDist", "import.meta.url": "bundleUrl" },
  banner: { js: `"use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;` },
};

const module: BuildOptions = {
  ...node,
  format: "esm",
  banner: { js: `const require = process.getBuiltinModule("module").createRequire(import.meta.url);` },
};

/** Runs on any Node, to refuse one that is too old, and turns V8's code cache on for the bundle behind it. */
const entryScript = (name: string): string => `#!/usr/bin/env node
var version = process.versions.node.split(".");
if (version[0] * 1000 + Number(version[1]) < 22019) {
  console.error("sb: Straw Boss needs Node 22.19 or newer, and this is " + process.version + ".");
  process.exit(1);
}
globalThis.sbDist = __dirname;
require("node:module").enableCompileCache();
require("./programs/${name}.cjs");
`;

async function program(name: string, entry: string, options: BuildOptions = {}): Promise<void> {
  const outfile = join(dist, "programs", `${name}.cjs`);
  await build({ ...script, ...options, entryPoints: [entry], outfile });
  // esbuild leaves regular expressions unescaped, and one such character makes V8 hold the whole source at twice its size.
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  await writeFile(outfile, (await readFile(outfile, "utf8")).replaceAll(/[^\0-\x7f]/g, escaped));
  await writeFile(join(dist, `${name}.cjs`), entryScript(name));
  await chmod(join(dist, `${name}.cjs`), 0o755);
}

await rm(dist, { recursive: true, force: true });
const localCommands = (await readdir(join(root, "src/cli/local"))).map((file) => `src/cli/local/${file}`);
await Promise.all([
  program("sb", "src/cli/main.ts", { plugins: [framingOnly] }),
  buildPage(shared, join(dist, "web")),
  program("straw-relay", "src/relay/main.ts"),
  build({ ...module, entryPoints: ["src/claude/sdk.ts"], outfile: join(dist, "claude-sdk.js") }),
  program("sb-server", "src/server/main.ts"),
  build({
    ...script,
    entryPoints: localCommands,
    outdir: join(dist, "local"),
    outExtension: { ".js": ".cjs" },
    plugins: [framingOnly],
  }),
  // One file, so that a pi needs nothing more of a package that is then replaced. What it imports late is run late.
  build({
    ...module,
    entryPoints: ["extension/index.ts"],
    outfile: join(dist, "extension.js"),
    plugins: [framingOnly, lateMsgpack],
    // Its index fills tables for the formatter as it loads.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/impl/parser.js" },
  }),
]);
await copyFile(join(root, "src/claude/sdk-types.d.ts"), join(dist, "claude-sdk.d.ts"));
await writeFile(join(dist, "manifest.json"), JSON.stringify(manifest));
