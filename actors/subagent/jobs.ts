import { cut } from "../../machines/cut.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { SubagentContext } from "../../machines/subagent/types.ts";
import type { Core } from "../core.ts";
import { needsStart } from "../hosts/needs-start.ts";
import { paneOf } from "../hosts/pane-of.ts";
import type { PaneWorks } from "../hosts/ports.ts";
import type { Collection } from "../runtime/ports.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Worktrees } from "./ports.ts";

const reportLength = 32_000;

/** What a subagent's chart has done in the world. Each job may run twice. */
export function runSubagentJobs(
  core: Core,
  worktrees: Worktrees,
  panes: () => PaneWorks | undefined,
  outputs: Collection<string>,
): void {
  const { runtime, presence, launcher, processes, environments } = core;

  /** Children that were silent when their launcher died. It may be back before their own deaths are noticed. */
  const lostWithLauncher = runtime.collection<true>("subagent-lost-with-launcher");
  runtime.onStep(sessionChart, ({ event, actor }) => {
    if (event.type !== "died") return;
    for (const { id, active } of runtime.actors.living(subagentChart, groupOf.parent(actor.id)))
      if (!active.has("queued") && !presence.isConnected(id)) lostWithLauncher.put(id, true);
  });

  /** A launcher outlives its pane by a moment, so the pane is asked for too. */
  async function wasCutOff(id: string, { parent }: SubagentContext): Promise<boolean> {
    if (lostWithLauncher.get(id)) return true;
    const launcher = runtime.actors.get(parent);
    const pane = launcher && paneOf(launcher);
    if (pane && !(await panes()?.exists(pane))) return true;
    if (!presence.isConnected(parent)) presence.check(parent);
    return runtime.actors.get(parent)?.active.has("connection.gone.died") ?? false;
  }

  runtime.onJob(subagentChart, "worktree.prepare", async (_, { context }) => {
    const { worktree, parent, workspace, run, cwd, work } = context;
    if (worktree) await worktrees.ensure(worktree, environments.of(parent, workspace), { cwd, head: work?.head });
    return { type: "prepared" as const, run };
  });

  runtime.onJob(subagentChart, "pi.start", async (_, { id, context }, again) => {
    const { run, cwd, transcript, model, trusted, parent, workspace } = context;
    if (!(await needsStart(runtime, id, "launched.starting", again))) return undefined;
    const launch = { actor: id, run, cwd, transcript, model, trusted, environment: environments.of(parent, workspace) };
    const inPane = await panes()?.startChild(launch, { parent, label: context.name });
    return {
      type: "started" as const,
      run,
      process: inPane ?? (await launcher.start(launch, () => presence.check(id))),
    };
  });

  runtime.onJob(subagentChart, "pane.close", async ({ pane }) => {
    if (pane) await panes()?.close(pane);
    return undefined;
  });

  runtime.onJob(subagentChart, "work.collect", async (_, { id, context }) => {
    const { process, pane, worktree, transcript, outcome } = context;
    if (pane && outcome !== "died") await panes()?.keep(id);
    if (process) await processes.end(process);
    const [work, words, errors] = await Promise.all([
      worktree && worktrees.inspect(worktree).catch(() => null),
      launcher.lastWords(transcript),
      outcome === "died" || outcome === "failed" ? launcher.errorOutput(id) : "",
    ]);
    const cutOff = outcome === "died" && (await wasCutOff(id, context));
    return () => {
      lostWithLauncher.delete(id);
      const report = cut(words, reportLength, `\n[cut; all of it is in ${transcript}]`);
      outputs.put(id, [report, errors].filter(Boolean).join("\n"));
      runtime.tell(subagentChart, id, { type: "collected", work, cutOff });
    };
  });
}
