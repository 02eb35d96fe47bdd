/**
 * npm's `prepare`: the build, and a repair for `npm install -g <git URL>`. npm prepares a clone by running `npm install`
 * in it, and lets that inherit `--global`. The clone then gets no dependencies, and the package's global folder becomes
 * a link to the clone, which npm deletes a moment later.
 */
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import packageJson from "../../package.json" with { type: "json" };

const root = join(import.meta.dirname, "..", "..");
const { npm_config_global: isGlobal, npm_execpath: npmProgram, _PACOTE_NO_PREPARE_: isClone } = process.env;

/** The clone's install also hands down `--include=dev`, which would outweigh `--omit=dev`. */
const { npm_config_include: _, ...env } = process.env;

function npm(program: string, ...args: string[]): string {
  return execFileSync(process.execPath, [program, ...args], { cwd: root, env, encoding: "utf8" }).trim();
}

const isGlobalClone = isGlobal === "true" && isClone && npmProgram;
const installed = isGlobalClone && join(npm(npmProgram, "root", "--global"), packageJson.name);
const isLinked = installed && existsSync(installed) && realpathSync(installed) === root;
const modules = join(root, "node_modules");
if (isLinked) {
  // First, since the outer npm is still unpacking dependencies there, and through the link half of them land here.
  rmSync(installed);
  mkdirSync(installed, { recursive: true });
  rmSync(modules, { recursive: true, force: true, maxRetries: 5 });
}
if (isGlobalClone) npm(npmProgram, "install", "--global=false", "--prefix", root, "--omit=dev", "--ignore-scripts");
await import("./build.ts");
// With the link went the dependencies that npm had already unpacked there.
if (isLinked) cpSync(modules, join(installed, "node_modules"), { recursive: true, verbatimSymlinks: true });
