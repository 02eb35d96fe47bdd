import { hash } from "node:crypto";
import { appendFile, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Site } from "../../actors/train/ports.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { CheckResult } from "../../machines/train/types.ts";
import { git } from "../git/git.ts";
import { copyIgnored } from "../project/copy-ignored.ts";
import { logMegabytes, runShell, type ShellOutcome, tailOf } from "./run-shell.ts";
import { type Slots, stampOf } from "./slots.ts";

export type Finding = Omit<CheckResult, "log">;

export interface Run {
  folder: string;
  commit: string;
  log: string;
  env: Environment;
  signal?: AbortSignal;
}

const usualLockFiles = [
  "*.lock",
  "*.lockb",
  "*.lockfile",
  "*-lock.json",
  "*-lock.yaml",
  "*.lock.json",
  "npm-shrinkwrap.json",
  "package.json",
  "pyproject.toml",
  "requirements*.txt",
  "go.sum",
];

/** Signals from outside, also as a shell reports them. A crash of the check's own, such as SIGSEGV, is a failure. */
const outsideSignals = new Map([
  [129, "SIGHUP"],
  [130, "SIGINT"],
  [137, "SIGKILL"],
  [143, "SIGTERM"],
]);
const passed: Finding = { outcome: "passed", detail: "exit 0" };

async function judge(site: Site, run: Run, { code, signal, overran, slept }: ShellOutcome): Promise<Finding> {
  if (code === 0 && !overran) return passed;
  if (slept) return { outcome: "cutShort", detail: "the computer slept" };
  if (overran === "time") return { outcome: "timedOut", detail: `it timed out after ${site.rules.timeoutMinutes} min` };
  if (overran) return { outcome: "timedOut", detail: `it printed over ${logMegabytes} MB` };
  const endedBy = signal ?? outsideSignals.get(code ?? 0) ?? "";
  if ([...outsideSignals.values()].includes(endedBy)) return { outcome: "cutShort", detail: `the signal ${endedBy}` };
  if (code === 126 || code === 127) {
    return { outcome: "couldNotStart", detail: `exit ${code}: ${(await tailOf(run.log, { lines: 1 })).slice(-300)}` };
  }
  return { outcome: "failed", detail: signal ?? `exit ${code}` };
}

/** Every check, set-up and deploy of a train runs through here. */
export async function runCommand(site: Site, command: string, run: Run, independent = false): Promise<Finding> {
  const { folder: cwd, log, signal } = run;
  const env = { ...site.env, ...run.env, CI: "true", STRAW_BOSS_COMMIT: run.commit };
  const timeoutMs = site.rules.timeoutMinutes * 60_000;
  return judge(site, run, await runShell(command, { cwd, env, log, signal, timeoutMs, independent }));
}

/** Without caches nothing of the last set-up is left, so it runs every time. */
async function setUp(site: Site, run: Run): Promise<Finding> {
  const { setup, caches, lockFiles } = site.rules;
  if (!setup) return passed;
  const patterns = [...usualLockFiles, ...lockFiles].map((name) => `:(glob)**/${name}`);
  const locks = await git(run.folder, ["ls-files", "--stage", "--", ...patterns], { env: site.env });
  const [stamp, state] = [stampOf(run.folder), hash("sha256", JSON.stringify([setup, caches, locks]))];
  if (caches.length > 0 && (await readFile(stamp, "utf8").catch(() => "")) === state) return passed;
  await rm(stamp, { force: true });
  const finding = await runCommand(site, setup, run);
  if (finding.outcome === "passed") await writeFile(stamp, state);
  return finding.outcome === "failed" ? { ...finding, outcome: "setUpFailed" } : finding;
}

/** Brings a slot to the commit: its files, its submodules, its dependencies. */
export async function prepare(site: Site, slots: Slots, run: Run): Promise<Finding> {
  await slots.checkOut(site, run.folder, run.commit);
  try {
    await slots.followSubmodules(site, run.folder, run.commit);
  } catch (error) {
    await mkdir(dirname(run.log), { recursive: true });
    await appendFile(run.log, `${reasonOf(error)}\n`);
    return { outcome: "setUpFailed", detail: "its submodules could not be checked out" };
  }
  await copyIgnored(site.repository, run.folder, site.rules.copy);
  return setUp(site, run);
}

export async function check(site: Site, slots: Slots, run: Run): Promise<Finding> {
  const prepared = await prepare(site, slots, run);
  if (prepared.outcome !== "passed") return prepared;
  const finding = await runCommand(site, site.rules.check, run);
  // What it misses may have vanished from a cache.
  if (finding.outcome === "couldNotStart") await rm(stampOf(run.folder), { force: true });
  return finding;
}
