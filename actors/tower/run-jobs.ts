import { runChart } from "../../machines/tower/run-chart.ts";
import { stages } from "../../machines/tower/run-types.ts";
import type { Core } from "../core.ts";
import type { Environment } from "../presence/ports.ts";
import type { Collection } from "../runtime/ports.ts";
import { until } from "../runtime/until.ts";
import type { RunPlace } from "./ports.ts";

declare module "../../machines/agent.ts" {
  interface Pushes {
    /** Makes a spare the pi of a run. */
    wake: { stage: number; cwd: string; transcript: string; environment: Environment };
  }
}

/** How long a pi that the last server may have started gets to show itself. */
const adoptionMs = 3000;

export interface Closing {
  note: string | null;
  wakeAfter: number | null;
}

/** What a run's chart has done in the world. Each job may run twice. */
export function runRunJobs(core: Core, place: RunPlace, closings: Collection<Closing>): void {
  const { runtime, presence, launcher, processes, environments } = core;
  /** So that a run which ends as it starts leaves no process behind. */
  const starts = new Map<string, ReturnType<typeof launcher.start>>();

  runtime.onJob(runChart, "pi.start", async (_, { id, context }, again) => {
    const hasMovedOn = (): boolean => {
      const active = runtime.actors.get(id)?.active;
      return !active?.has("live.starting.cold") && !active?.has("live.spare.starting");
    };
    if (again ? await until(runtime, hasMovedOn, AbortSignal.timeout(adoptionMs)) : hasMovedOn()) return undefined;
    const { kind, desk = id, workspace, model, args } = context;
    const start = launcher.start(
      {
        actor: id,
        run: kind ? stages.assigned : stages.spare,
        cwd: context.cwd ?? place.emptyFolder(),
        transcript: context.transcript ?? launcher.transcriptPath(id, "spare"),
        environment: environments.of(workspace ?? desk),
        trusted: null,
        model,
        args,
      },
      () => presence.check(id),
    );
    starts.set(id, start);
    return { type: "started" as const, process: await start };
  });

  runtime.onEffect(runChart, "pi.wake", (_, { id, context: { cwd = "", transcript = "", workspace, desk = id } }) => {
    const wake = { stage: stages.assigned, cwd, transcript, environment: environments.of(workspace ?? desk) };
    // From a hello, the connection is attached only after the commit.
    const send = (): void => presence.push(id, "wake", wake);
    runtime.transaction.afterCommit(() => (presence.isConnected(id) ? send() : runtime.clock.endOfTick(send)));
  });

  runtime.onJob(runChart, "pi.end", async (_, { id, context: { process, outcome, transcript, turns } }) => {
    const started = process ?? (await starts.get(id)?.catch(() => null));
    starts.delete(id);
    environments.forget(id);
    if (started) await processes.end(started).catch(() => {});
    const lastOutput = async (): Promise<string> =>
      (turns > 0 && transcript && (await launcher.lastWords(transcript))) || launcher.errorOutput(id);
    const note = outcome === "failed" ? await lastOutput().catch(() => "") : "";
    return () => {
      if (note) closings.put(id, { note, wakeAfter: null });
      runtime.tell(runChart, id, { type: "collected" });
    };
  });
}
