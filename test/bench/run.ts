/**
 * Runs every `*.bench.ts` here, or those whose names hold one of the arguments. Each exports a function
 * that returns rows of `{ what, baseline, ours, target, met }`.
 */
import { readdirSync } from "node:fs";
import { cpus } from "node:os";

const wanted = process.argv.slice(2);
const files = readdirSync(import.meta.dirname).filter(
  (file) => file.endsWith(".bench.ts") && (wanted.length === 0 || wanted.some((word) => file.includes(word))),
);

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n`);
console.log("| What | Baseline | Straw Boss | Target | |\n|---|---|---|---|---|");
let missed = 0;
for (const file of files) {
  const { default: bench } = await import(`./${file}`);
  for (const { what, baseline = "", ours, target = "", met } of await bench()) {
    if (met === false) missed++;
    console.log(`| ${what} | ${baseline} | ${ours} | ${target} | ${{ true: "met", false: "MISSED" }[met] ?? ""} |`);
  }
}
process.exit(missed > 0 ? 1 : 0);
