import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Core } from "../core.ts";
import type { Collection } from "../runtime/ports.ts";
import { until } from "../runtime/until.ts";
import type { Worktrees } from "./ports.ts";

const reportLength = 32_000;
/** How long a pi that the last server may have started gets to show itself. */
const adoptionMs = 3000;

function clipped(text: string, transcript: string): string {
  return text.length > reportLength ? `${text.slice(0, reportLength)}\n[cut; all of it is in ${transcript}]` : text;
}

/** What a subagent's chart has done in the world. Each job may run twice. */
export function runSubagentJobs(core: Core, worktrees: Worktrees, outputs: Collection<string>): void {
  const { runtime, presence, launcher, processes, environments } = core;

  runtime.onJob(subagentChart, "worktree.prepare", async (_, { context: { worktree, parent, workspace, run } }) => {
    if (worktree) await worktrees.ensure(worktree, environments.of(parent, workspace));
    return { type: "prepared" as const, run };
  });

  runtime.onJob(subagentChart, "pi.start", async (_, { id, context }, again) => {
    const { run, cwd, transcript, model, trusted, parent, workspace } = context;
    const hasMovedOn = (): boolean => !runtime.actors.get(id)?.active.has("launched.starting");
    if (again ? await until(runtime, hasMovedOn, AbortSignal.timeout(adoptionMs)) : hasMovedOn()) return undefined;
    const launch = { actor: id, run, cwd, transcript, model, trusted, environment: environments.of(parent, workspace) };
    return { type: "started" as const, run, process: await launcher.start(launch, () => presence.check(id)) };
  });

  runtime.onJob(
    subagentChart,
    "work.collect",
    async (_, { id, context: { process, worktree, transcript, outcome } }) => {
      if (process) await processes.end(process);
      const [work, words, errors] = await Promise.all([
        worktree && worktrees.inspect(worktree).catch(() => null),
        launcher.lastWords(transcript),
        outcome === "died" || outcome === "failed" ? launcher.errorOutput(id) : "",
      ]);
      return () => {
        outputs.put(id, [clipped(words, transcript), errors].filter(Boolean).join("\n"));
        runtime.tell(subagentChart, id, { type: "collected", work });
      };
    },
  );
}
