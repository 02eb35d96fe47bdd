import { runChart } from "../../machines/tower/run-chart.ts";
import { modelFailure } from "../../machines/tower/run-machine.ts";
import { type RunContext, stages } from "../../machines/tower/run-types.ts";
import type { Core } from "../core.ts";
import { needsStart } from "../hosts/needs-start.ts";
import type { Launch } from "../presence/ports.ts";
import type { Collection } from "../runtime/ports.ts";
import type { RunPlace } from "./ports.ts";

type Session = Pick<Launch, "cwd" | "transcript" | "environment">;

declare module "../../machines/agent.ts" {
  interface Pushes {
    /** Moves a spare into another session. */
    wake: Session & { stage: number };
  }
}

export interface Closing {
  note: string | null;
  wakeAfter: number | null;
}

/** What a run's chart has done in the world. Each job may run twice. */
export function runRunJobs(core: Core, place: RunPlace, closings: Collection<Closing>, keep: number): void {
  const { runtime, presence, launcher, processes, environments } = core;
  /** So that a run which ends as it starts leaves no process behind. */
  const starts = new Map<string, ReturnType<typeof launcher.start>>();
  /** The ended runs whose files are still there, oldest first. */
  const withFiles = runtime.collection<string>("run-files");

  /** A spare has no place of its own yet. */
  const sessionOf = (id: string, context: RunContext, spareFile: string): Session => ({
    cwd: context.cwd ?? place.emptyFolder(),
    transcript: context.transcript ?? launcher.transcriptPath(id, spareFile),
    environment: environments.of(context.workspace ?? context.desk ?? id),
  });

  runtime.onJob(runChart, "pi.start", async (_, { id, context }, again) => {
    const { kind, model, args } = context;
    if (!(await needsStart(runtime, id, kind ? "live.starting.cold" : "live.spare.starting", again))) return undefined;
    const launch = { actor: id, run: kind ? stages.assigned : stages.spare, trusted: null, model, args };
    const where = { background: kind !== "conversation", ...sessionOf(id, context, "spare") };
    const start = launcher.start({ ...launch, ...where }, () => presence.check(id));
    starts.set(id, start);
    return { type: "started" as const, process: await start };
  });

  runtime.onJob(runChart, "pi.wake", async (_, { id, context }, again) => {
    // Its pi connects again after a restart, and is woken then.
    if (again) return undefined;
    const session = sessionOf(id, context, "rehearsal");
    await place.checkFolder(session.cwd);
    presence.push(id, "wake", { stage: context.kind ? stages.assigned : stages.rehearsed, ...session });
    return undefined;
  });

  runtime.onJob(runChart, "pi.end", async (_, { id, context: { process, outcome, transcript, reason } }) => {
    const started = process ?? (await starts.get(id)?.catch(() => null));
    starts.delete(id);
    environments.forget(id);
    if (started) await processes.end(started).catch(() => {});
    const lastOutput = (): Promise<string> =>
      reason === modelFailure && transcript ? launcher.lastWords(transcript) : launcher.errorOutput(id);
    const note = outcome === "failed" ? await lastOutput().catch(() => "") : "";
    const old = withFiles.list().slice(0, Math.max(0, withFiles.count("") + 1 - keep));
    await Promise.allSettled(old.map((run) => place.removeFiles(run)));
    return () => {
      for (const run of old) withFiles.delete(run);
      withFiles.put(id, id);
      if (note) closings.put(id, { note, wakeAfter: null });
      runtime.tell(runChart, id, { type: "collected" });
    };
  });
}
