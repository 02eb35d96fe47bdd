import { towerChart } from "../../machines/tower/chart.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import type { RunContext } from "../../machines/tower/run-types.ts";
import type { Core, Subject } from "../core.ts";
import type { Environment } from "../presence/ports.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Desk, RunPlace, TowerSettings } from "./ports.ts";
import { leanArgs, type Runs } from "./runs.ts";

/** Starting a pi takes a core for a moment, which the agent or run that has just started needs more. */
const afterOpeningMs = 10_000;
const afterWakeMs = 1000;

/** Keeps one pi started for all towers. One that fails is not replaced before the next run. */
export class Spare implements Subject {
  readonly #core: Core;
  readonly #runs: Runs;
  readonly #place: RunPlace;
  readonly #wanted: boolean;
  #cancel: (() => void) | undefined;

  constructor(core: Core, runs: Runs, { towerRuns }: TowerSettings, place: RunPlace) {
    this.#core = core;
    this.#runs = runs;
    this.#place = place;
    this.#wanted = towerRuns.spare;
    core.runtime.onStep(towerChart, ({ before, actor }) => {
      if (!before && !this.#cancel) this.#prepareLater(actor, afterOpeningMs);
    });
    core.runtime.onStep(runChart, ({ before, actor }) => {
      const isBriefed = actor.active.has("live.briefed") && !before?.active.has("live.briefed");
      const tower = isBriefed && core.runtime.actors.of(towerChart, actor.context.desk);
      if (tower) this.#prepareLater(tower, afterWakeMs);
    });
  }

  start(): void {
    const [tower] = this.#core.runtime.actors.living(towerChart);
    if (tower) this.#prepareLater(tower, afterOpeningMs);
  }

  /** The spare, if it is ready and was started as this desk's pi would be. */
  for(desk: Desk): Actor<RunContext> | undefined {
    const spare = this.#present();
    const isReady = spare?.active.has("live.spare.ready") && this.#core.presence.isConnected(spare.id);
    return isReady && !spare?.supervision && spare?.context.fit === this.#fitOf(desk) ? spare : undefined;
  }

  #present(): Actor<RunContext> | undefined {
    return this.#core.runtime.actors.living(runChart).find(({ active }) => active.has("live.spare"));
  }

  #environmentOf({ id, context }: Desk): Environment {
    return this.#core.environments.of(context.workspace ?? id);
  }

  #fitOf(desk: Desk): string {
    return this.#place.fit({ model: this.#runs.modelOf(desk), args: leanArgs }, this.#environmentOf(desk));
  }

  #prepareLater(tower: Desk, ms: number): void {
    const { clock, transaction } = this.#core.runtime;
    this.#cancel?.();
    this.#cancel = clock.after(ms, () => {
      this.#cancel = undefined;
      if (!this.#runs.stopping) transaction.insist(() => this.#prepare(tower));
    });
  }

  #prepare(tower: Desk): void {
    const { runtime, environments } = this.#core;
    const [present, fit] = [this.#present(), this.#fitOf(tower)];
    if (this.#wanted && present?.context.fit === fit) return;
    if (present) runtime.tell(runChart, present.id, { type: "interrupt", by: "stop" });
    if (!this.#wanted) return;
    const id = newId("r");
    environments.remember(id, this.#environmentOf(tower));
    runtime.create(runChart, id, { model: this.#runs.modelOf(tower), args: leanArgs, fit });
    runtime.tell(runChart, id, { type: "standBy" });
  }
}
