/** `npm run soak -- [minutes] [--seed n]`. It runs itself again in a mount and a pid namespace of its own. */
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";

const { values, positionals } = parseArgs({
  options: { seed: { type: "string", default: String(Date.now() % 1e6) }, inside: { type: "string" } },
  allowPositionals: true,
});
const minutes = Number(positionals[0] ?? 30);
if (!(minutes > 0) || process.platform !== "linux") {
  console.error("Usage, on Linux: npm run soak -- [minutes] [--seed n]");
  process.exit(2);
}

if (values.inside) {
  const { soak } = await import("./soak.ts");
  process.exit((await soak({ minutes, seed: values.seed, folder: values.inside })) ? 0 : 1);
}

const folder = mkdtempSync(join(tmpdir(), "sb-soak-"));
const namespaces = [
  ...(process.getuid() === 0 ? [] : ["--map-root-user"]),
  "--pid",
  "--fork",
  "--mount-proc",
  "--kill-child",
];
// The shell stays as process 1, which reaps the servers that pis have started and left.
const again = ["sh", "-c", '"$@"; exit $?', "soak", process.execPath, import.meta.filename];
const args = [String(minutes), "--seed", values.seed, "--inside", folder];
const { status, error } = spawnSync("unshare", [...namespaces, ...again, ...args], { stdio: "inherit" });
if (error) console.error(`unshare could not be run: ${error.message}`);
if (status === 1) console.error(`The scratch homes as they ended are in ${folder}.`);
else rmSync(folder, { recursive: true });
process.exit(status ?? 1);
