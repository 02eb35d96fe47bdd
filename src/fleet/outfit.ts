import type { Core } from "../../actors/core.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { projectOf } from "../git/locate-repository.ts";
import { readProject } from "../project/project-file.ts";
import type { Furnisher } from "../reaper/furnisher.ts";

/** Agents that join together share one reading of their project's file. */
const freshMs = 1000;

export interface Outfit {
  /** Tells a pi its project's heavy commands, if they have changed. */
  update(agent: string): void;
  heavyIn(cwd: string): Promise<string[]>;
}

/** Gives each pi what its shell needs, when it connects. */
export function outfitAgents({ runtime, presence }: Core, furnisher: Furnisher, always: readonly string[]): Outfit {
  const told = new Map<string, string>();
  const readings = new Map<string, Promise<string[]>>();

  function heavyIn(cwd: string): Promise<string[]> {
    const known = readings.get(cwd);
    if (known) return known;
    // A project file that cannot be read is reported where it stops something: by a worker's set-up, or a train.
    const reading = projectOf(cwd)
      .then(readProject)
      .then(({ heavy }) => [...always, ...heavy])
      .catch(() => [...always]);
    readings.set(cwd, reading);
    runtime.clock.after(freshMs, () => readings.delete(cwd));
    return reading;
  }

  function outfit(id: string): void {
    const { cwd } = (runtime.actors.get(id)?.context ?? {}) as { cwd?: string };
    void (cwd ? heavyIn(cwd) : Promise.resolve([...always])).then((heavy) => {
      if (told.get(id) === heavy.join("\n") || !presence.isConnected(id)) return;
      told.set(id, heavy.join("\n"));
      presence.push(id, "heavy", heavy);
    });
  }

  presence.onLink((id, connected) => {
    told.delete(id);
    if (!connected) return;
    const worktree = runtime.actors.of(subagentChart, id)?.context.worktree;
    if (worktree) presence.push(id, "variables", furnisher.variablesOf(worktree));
    outfit(id);
  });
  return { update: outfit, heavyIn };
}
