import { type WorktreeContext, worktreeChart, worktreeId } from "../../machines/reaper/chart.ts";
import { reasonsOfOccupancy } from "../../machines/reaper/evidence.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Worktree } from "../../machines/subagent/types.ts";
import type { Subject } from "../core.ts";
import { Turns } from "../fleet/turns.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { until } from "../runtime/until.ts";

export interface Reaping {
  /** The reasons to keep it. With none, nothing would be lost. */
  judge(worktree: Worktree, isPinned: () => boolean): Promise<string[]>;
  /** The same; and with none, it is removed. */
  reap(worktree: Worktree, isPinned: () => boolean): Promise<string[]>;
  forget(worktree: Worktree): void;
}

/** Gives each worktree that the net makes an actor. Only those are ever removed. */
export class Reaper implements Subject {
  readonly #runtime: Runtime;
  readonly #reaping: Reaping;
  readonly #restMs: number | null;

  constructor(runtime: Runtime, reaping: Reaping, { afterMinutes }: { afterMinutes: number | null }) {
    this.#runtime = runtime;
    this.#reaping = reaping;
    const restMs = afterMinutes && afterMinutes * 60_000;
    this.#restMs = restMs;
    runtime.onStep(subagentChart, ({ before, actor: { id: owner, ended, context } }) => {
      const { worktree, name, workspace } = context;
      if (!worktree || before?.ended === ended) return;
      const id = worktreeId(owner);
      if (!runtime.actors.get(id)) runtime.create(worktreeChart, id, { worktree, owner, name, workspace });
      runtime.tell(worktreeChart, id, ended ? { type: "ownerEnded", restMs } : { type: "ownerResumed" });
    });
    const oneAtATime = new Turns();
    runtime.onJob(worktreeChart, "worktree.reap", async (_, { id, context }) => ({
      type: "judged" as const,
      reasons: await oneAtATime.take("", () => reaping.reap(context.worktree, () => this.#isPinned(id))),
    }));
    runtime.onEffect(worktreeChart, "ports.release", (_, { context }) => reaping.forget(context.worktree));
  }

  /** config.json may have turned the reaper on or off. */
  start(): void {
    const restMs = this.#restMs;
    this.#runtime.transaction.insist(() => {
      for (const { id, active, context } of this.trees()) {
        if (active.has("standing.use.inUse") || (context.restMs === null) === (restMs === null)) continue;
        this.#runtime.tell(worktreeChart, id, { type: "switched", restMs });
      }
    });
  }

  trees(): Actor<WorktreeContext>[] {
    return this.#runtime.actors.living(worktreeChart);
  }

  /** The reasons to keep it. This changes nothing. */
  judge({ id, context }: Actor<WorktreeContext>): Promise<string[]> {
    return this.#reaping.judge(context.worktree, () => this.#isPinned(id));
  }

  /** The reasons for which it was kept. */
  async reap({ id }: Actor<WorktreeContext>, signal: AbortSignal): Promise<string[]> {
    const runtime = this.#runtime;
    const now = (): Actor<WorktreeContext> => runtime.actors.get(id) as Actor<WorktreeContext>;
    runtime.transaction.atomically(() => runtime.tell(worktreeChart, id, { type: "reap" }));
    await until(runtime, () => !now().active.has("standing.use.judging"), signal);
    const tree = now();
    if (tree.ended) return [];
    const isKept = tree.active.has("standing.use.kept");
    return isKept
      ? tree.context.reasons
      : reasonsOfOccupancy({ isPinned: false, agents: [tree.context.name], pids: [] });
  }

  #isPinned(id: string): boolean {
    return this.#runtime.actors.get(id)?.active.has("standing.pin.pinned") ?? false;
  }
}
