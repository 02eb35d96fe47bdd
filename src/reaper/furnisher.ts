import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, join } from "node:path";
import type { Unit } from "../../actors/box/units.ts";
import { Turns } from "../../actors/fleet/turns.ts";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { until } from "../../actors/runtime/until.ts";
import type { Slots } from "../../actors/slots/slots.ts";
import type { Subagent } from "../../actors/subagent/subagents.ts";
import { unitChart } from "../../machines/box/unit-chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import { copyIgnored } from "../project/copy-ignored.ts";
import { readProject } from "../project/project-file.ts";
import { portVariables } from "../protocol/fleet-names.ts";
import { runShell } from "../train/run-shell.ts";
import type { Rebuildable } from "./gather-evidence.ts";
import { fingerprintOf, ignoredIn, isCache, statusOf } from "./ignored-files.ts";
import { PortBlocks, portsPerWorktree } from "./port-blocks.ts";

export interface FurnisherSettings {
  firstPort: number;
  setupMinutes: number;
  logs: string;
}

interface Furnishing {
  ready: boolean;
  /** Each ignored file or folder that set-up made, with its fingerprint. */
  made: [string, string][];
}

const bare: Furnishing = { ready: false, made: [] };

async function fingerprints(top: string, caches: readonly string[]): Promise<[string, string][]> {
  const paths = ignoredIn(await statusOf(top)).filter((path) => !isCache(top, path, caches));
  return Promise.all(paths.map(async (path) => [path, await fingerprintOf(join(top, path))] as [string, string]));
}

/** Gets a new worktree ready to work in, and notes what that made, for the reaper. */
export class Furnisher {
  readonly #runtime: Runtime;
  readonly #slots: Slots;
  readonly #settings: FurnisherSettings;
  readonly #records: Collection<Furnishing>;
  readonly #ports: PortBlocks;
  readonly #turns = new Turns();

  constructor(runtime: Runtime, slots: Slots, settings: FurnisherSettings) {
    this.#runtime = runtime;
    this.#slots = slots;
    this.#settings = settings;
    this.#records = runtime.collection("worktree-furnishing");
    this.#ports = new PortBlocks(runtime.collection("worktree-ports"), settings.firstPort);
  }

  variablesOf({ path }: Worktree): Record<string, string> {
    const first = this.#ports.of(path);
    return first ? portVariables(first, portsPerWorktree) : {};
  }

  async rebuildable({ repository, path }: Worktree): Promise<Rebuildable> {
    return { caches: (await readProject(repository)).caches, made: new Map(this.#records.get(path)?.made) };
  }

  forget({ path }: Worktree): void {
    this.#records.delete(path);
    this.#ports.release(path);
  }

  /** The project file is the main checkout's, so that no agent's branch chooses what runs here. */
  async furnish(worktree: Worktree, environment: Environment, make: () => Promise<void>): Promise<void> {
    const { repository, path } = worktree;
    const run = this.#preparing(path)?.context.run;
    const isNew = !existsSync(join(path, ".git"));
    if (isNew && this.#records.get(path)) await this.#record(path, bare);
    await Promise.all([make(), this.#turns.take("ports", () => this.#ports.assign(path))]);
    const earlier = this.#records.get(path) ?? bare;
    if (earlier.ready) return;
    const { copy, setup, caches } = await readProject(repository);
    if (copy.length === 0 && !setup) return this.#record(path, { ready: true, made: [] });
    // After a set-up that failed, somebody may have mended a file. That one is not set-up's to lose.
    const own = new Map(earlier.made);
    const present = isNew ? [] : await fingerprints(path, caches);
    const foreign = new Set(present.flatMap(([file, print]) => (own.get(file) === print ? [] : file)));
    let ready = false;
    try {
      await copyIgnored(repository, path, copy, { takesCommits: true });
      if (setup) await this.#setUp(worktree, setup, environment);
      ready = true;
    } finally {
      const made = (await fingerprints(path, caches)).filter(([file]) => !foreign.has(file));
      // Whoever interrupted it may be at work in there already.
      if (run && this.#preparing(path)?.context.run === run) await this.#record(path, { ready, made });
    }
  }

  #preparing(path: string): Subagent | Unit | undefined {
    const { actors } = this.#runtime;
    return [...actors.living(subagentChart), ...actors.living(unitChart)].find(
      ({ active, context }) => context.worktree?.path === path && active.has("launched.preparing"),
    );
  }

  #record(path: string, furnishing: Furnishing): Promise<void> {
    this.#records.put(path, furnishing);
    return this.#runtime.transaction.committed();
  }

  async #setUp(worktree: Worktree, command: string, environment: Environment): Promise<void> {
    const { path } = worktree;
    const { actors } = this.#runtime;
    const { setupMinutes, logs } = this.#settings;
    const owner = this.#preparing(path);
    const over = new AbortController();
    const { signal } = over;
    const hasMovedOn = (): boolean => !owner || !actors.get(owner.id)?.active.has("launched.preparing");
    void until(this.#runtime, hasMovedOn, signal).then(() => over.abort(new Error("its set-up was interrupted")));
    const log = join(logs, `${basename(path)}.log`);
    const job = { label: `set-up for ${owner?.about.name}`, workspace: owner?.about.workspace ?? null, signal };
    const { code, overran } = await this.#slots
      .run(job, (marks) => {
        const env = { ...environment, ...this.variablesOf(worktree), ...marks };
        return runShell(command, { cwd: path, env, log, signal, timeoutMs: setupMinutes * 60_000 });
      })
      .finally(() => over.abort());
    if (code === 0) return rm(log, { force: true });
    // Its output can hold secrets, and this reason is journalled.
    const cause = overran === "time" ? `took over worktrees.setupMinutes (${setupMinutes})` : `ended with code ${code}`;
    throw new Error(`the project's set-up command ${cause}. Its output is in ${log}`);
  }
}
