import { accessSync, constants, existsSync, readFileSync, statfsSync, statSync } from "node:fs";
import { realpath } from "node:fs/promises";
import type { Environment } from "../../actors/presence/ports.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { locateRepository } from "../git/locate-repository.ts";
import { hasPiIntegration } from "../hosts/herdr-host.ts";
import { callHerdr } from "../hosts/herdr-socket.ts";
import { claimsOf, Hosts } from "../hosts/hosts.ts";
import { checkFolder } from "../launch/check-folder.ts";
import { platform } from "../procs/platform.ts";
import { readProject } from "../project/project-file.ts";
import type { Finding } from "../protocol/commands/doctor.ts";
import { manifest } from "../protocol/manifest.ts";
import { isNewer } from "../protocol/newest-package.ts";
import type { Paths } from "../protocol/paths.ts";
import { shellQuote } from "../protocol/shell-quote.ts";
import { isListening, startCommand } from "../protocol/start-server.ts";
import { type Config, readConfig } from "../server/config.ts";
import { ok, outputOf, problem, type Verdict, versionVerdict, warning } from "./finding.ts";
import { checkModels, checkPi } from "./pi-checks.ts";

export interface Patient {
  paths: Paths;
  dist: string;
  /** Rejects if no server answers. */
  status(): Promise<{ pid: number | null; version: string }>;
}

const leastFreeBytes = 200 * 1024 * 1024;

async function checkHost(): Promise<Verdict[]> {
  const claims = claimsOf(process.env as Environment);
  if (claims.length === 0) return [ok("none, so new agents run headless")];
  const verdicts = claims.map(async ({ host }): Promise<Verdict[]> => {
    if (!(await new Hosts().look(host)))
      return [
        problem(`${host} does not answer`, "Start it again. If this terminal is not in it, unset its variables."),
      ];
    if (host.startsWith("tmux:")) return [versionVerdict("tmux", await outputOf("tmux", "-V"), "3.2", "Upgrade tmux.")];
    const { version } = await callHerdr<{ version: string }>(host.slice("herdr:".length), "ping", {});
    const missing = warning(
      "Herdr's pi integration is missing, so it resumes no pi after a restart",
      "herdr integration install pi",
    );
    return [versionVerdict("Herdr", version, "0.8.2", "herdr update"), ...(hasPiIntegration() ? [] : [missing])];
  });
  return (await Promise.all(verdicts)).flat();
}

function checkStateFolder({ state }: Paths): Verdict[] {
  if (!existsSync(state)) return [ok(`${state} is made at the first start`)];
  const folder = statSync(state);
  if (!folder.isDirectory()) return [problem(`${state} is no folder`, "Move it away.")];
  const quoted = shellQuote(state);
  try {
    accessSync(state, constants.R_OK | constants.W_OK | constants.X_OK);
  } catch {
    return [problem(`${state} cannot be written`, `chown -R "$USER" ${quoted} && chmod 700 ${quoted}`)];
  }
  const { bavail, bsize } = statfsSync(state);
  const isShared = process.platform !== "win32" && (folder.mode & 0o077) !== 0;
  const faults = [
    ...(isShared ? [warning(`others can enter ${state}`, `chmod 700 ${quoted}`)] : []),
    ...(bavail * bsize < leastFreeBytes
      ? [warning("its disk has under 200 MB free", "Free some space. See: sb reap")]
      : []),
  ];
  return faults.length > 0 ? faults : [ok(state)];
}

async function checkServer({ paths, status }: Patient): Promise<Verdict[]> {
  const running = await status().catch(() => null);
  if (running?.version === manifest.version) return [ok(`${running.version} runs as process ${running.pid}`)];
  if (running) {
    const fix = isNewer(running.version, manifest.version)
      ? `Upgrade this sb, or use the one in ${paths.bin}`
      : "sb restart";
    return [warning(`${running.version} runs, and this sb is ${manifest.version}`, fix)];
  }
  const start = startCommand(paths);
  if (await isListening(paths.socket))
    return [problem("it runs, and does not answer", `End the process that has ${paths.lock} open, then run ${start}.`)];
  if (existsSync(paths.stopped)) return [warning("stopped on purpose, so no pi joins", start)];
  if (existsSync(paths.supervised)) return [warning("not running, and only its service starts it", start)];
  const said = existsSync(paths.serverErrors) && readFileSync(paths.serverErrors, "utf8").trimEnd().split("\n").at(-1);
  if (typeof said === "string" && said.startsWith("sb: "))
    return [warning(`not running. A start once failed: ${said.slice(4)}`, "sb up")];
  return [ok("not running; the first pi starts it")];
}

async function checkCurrentFolder(): Promise<Verdict[]> {
  const folder = await realpath(".").catch(() => null);
  if (!folder) return [problem("the current folder no longer exists", "Change to one that does.")];
  await checkFolder(folder);
  const repository = await locateRepository(folder);
  if (!repository) return [ok("in no git repository, so workers get no worktree here, and no train runs")];
  await readProject(repository.main);
  if ((await outputOf("git", "-C", folder, "rev-list", "-n1", "--all")) === "")
    return [
      warning(
        `${repository.main} has no commit, so workers get no worktree, and no train runs`,
        "Make a first commit.",
      ),
    ];
  return [ok(repository.main)];
}

/** Needs no server: a wrong config, which keeps that from starting, is among the things that it must name. */
export async function examine(patient: Patient): Promise<Finding[]> {
  const { paths, dist } = patient;
  const config: Promise<Config> = (async () => readConfig(paths.config))();
  const models = async (): Promise<Verdict[]> => {
    const { mainModel, towerModel, headModel } = await config.catch((): Partial<Config> => ({}));
    return checkModels(paths, { mainModel, towerModel, headModel });
  };
  const checks: Record<string, () => Verdict[] | Promise<Verdict[]>> = {
    node: () => [versionVerdict("Node", process.version, "22.19", "Install a newer Node.")],
    pi: () => checkPi(paths, dist),
    git: async () => [versionVerdict("git", await outputOf("git", "--version"), "2.38", "Install a newer git.")],
    host: checkHost,
    model: models,
    state: () => checkStateFolder(paths),
    config: () => config.then(() => [ok(existsSync(paths.config) ? paths.config : "none, so the defaults hold")]),
    server: () => checkServer(patient),
    folder: checkCurrentFolder,
    system: () => platform.gaps.map((gap) => warning(gap, "Nothing to fix: clean those up by hand.")),
  };
  const findings = Object.entries(checks).map(async ([check, run]) => {
    const verdicts = await (async () => run())().catch((error: unknown) => [
      problem(reasonOf(error), "Correct that, then run sb doctor again."),
    ]);
    return verdicts.map((verdict) => ({ check, ...verdict }));
  });
  return (await Promise.all(findings)).flat();
}
