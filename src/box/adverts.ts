import { availableParallelism, loadavg } from "node:os";
import * as z from "zod";
import { commitField, labelField, reasonField, unitIdField } from "../../actors/box/parcels.ts";
import type { Rules } from "../../actors/box/ports.ts";
import type { Unit, Units } from "../../actors/box/units.ts";
import type { Subject } from "../../actors/core.ts";
import { type Holds, isPaused } from "../../actors/fleet/holds.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { type BoxView, branchOf, type UnitView, unitStates } from "../../machines/box/views.ts";
import { oneLine } from "../../machines/one-line.ts";
import { Refusal } from "../../machines/refusal.ts";
import { idField } from "../link/crypto/packing.ts";
import type { Sightings } from "../link/sightings.ts";
import type { Team } from "../link/team.ts";
import type { Teams } from "../link/teams.ts";

const loadMs = 15_000;
const endedShown = 20;

const count = z.int().min(0).max(1000);
const advertSchema = z.object({
  box: z.object({
    ...{ slots: count, free: count, queued: count, load: z.number().min(0).max(10_000), mayDispatch: z.boolean() },
    paused: z.boolean(),
    fault: reasonField.transform((fault) => fault && oneLine(fault, 1000)),
  }),
  units: z
    .array(
      z.object({
        ...{ id: unitIdField, label: labelField, state: z.enum(unitStates), since: z.number() },
        ...{ base: commitField, head: commitField.nullable() },
        controller: z.object({ device: idField, name: labelField }),
        reason: reasonField.transform((reason) => reason && oneLine(reason, 1000)),
      }),
    )
    .max(1000),
});
type Advert = z.output<typeof advertSchema>;

interface Parts {
  teams: Teams;
  sightings: Sightings;
  rules: Rules;
  units: Units;
  holds: Holds;
  viewOf(unit: Unit): UnitView;
  changed(): void;
}

/** A box shows each member its room, and the units that concern that member. Others keep what boxes show them. */
export class Adverts implements Subject {
  readonly #runtime: Runtime;
  readonly #parts: Parts;
  readonly #send: (team: Team, device: string, advert: Advert) => void;
  readonly #theirs = new Map<string, Advert>();
  readonly #shown = new Map<string, string>();
  #load = 0;

  constructor(runtime: Runtime, parts: Parts) {
    this.#runtime = runtime;
    this.#parts = parts;
    this.#send = parts.sightings.carry({
      name: "box",
      schema: advertSchema,
      receive: (team, device, advert) => this.#theirs.set(`${team.id}/${device}`, advert),
    });
    parts.sightings.onArrival((team, device) => {
      this.#theirs.delete(`${team.id}/${device}`);
      this.#shown.delete(`${team.id}/${device}`);
      if (parts.rules.isBox) runtime.transaction.afterCommit(() => this.#show());
    });
  }

  start(): void {
    if (!this.#parts.rules.isBox) return;
    const measure = (): void => {
      this.#load = Math.round((10 * (loadavg()[0] ?? 0)) / availableParallelism()) / 10;
      this.#show();
    };
    measure();
    setInterval(measure, loadMs).unref();
    this.#parts.rules.onChange(() => this.#show());
    this.#parts.holds.onChange(() => this.#show());
    this.#runtime.transaction.onCommit(({ actors }) => {
      if (actors.some(({ chart }) => chart.name === "unit" || chart.name === "item")) this.#show();
    });
  }

  /** Null unless that device is a box, and online. */
  boxOf(team: Team, device: string): BoxView | null {
    return this.#of(team, device)?.box ?? null;
  }

  /** This computer's own room, as that device is told it. */
  own(team: Team, device: string): BoxView {
    const { rules, units } = this.#parts;
    const [policy, grant] = [rules.policy(), rules.grantOf({ team: team.id, device })];
    const slots = policy instanceof Refusal ? 0 : policy.slots;
    const paused = isPaused(this.#runtime);
    return {
      ...{ slots, ...units.room(paused ? 0 : slots), paused, load: this.#load },
      mayDispatch: !(grant instanceof Refusal) && grant.folders.length > 0,
      fault: policy instanceof Refusal ? oneLine(policy.message, 1000) : null,
    };
  }

  units(): UnitView[] {
    return this.#parts.teams.list().flatMap((team) =>
      team.others.flatMap((device) => {
        const box = { device, name: team.nameOf(device) };
        return (this.#of(team, device)?.units ?? []).map((unit) => ({
          ...unit,
          team: team.id,
          box,
          branch: branchOf(unit),
        }));
      }),
    );
  }

  #of(team: Team, device: string): Advert | undefined {
    return this.#parts.sightings.isOnline(team, device) ? this.#theirs.get(`${team.id}/${device}`) : undefined;
  }

  #show(): void {
    const { teams, sightings, units, viewOf, changed } = this.#parts;
    const latest = units.latest(endedShown);
    for (const team of teams.list()) {
      for (const device of team.others.filter((other) => sightings.isOnline(team, other))) {
        const theirs = latest.filter((unit) => units.concerns({ team: team.id, device }, unit));
        const advert = { box: this.own(team, device), units: theirs.map(viewOf) };
        if (this.#shown.get(`${team.id}/${device}`) === JSON.stringify(advert)) continue;
        this.#shown.set(`${team.id}/${device}`, JSON.stringify(advert));
        this.#send(team, device, advert);
      }
    }
    changed();
  }
}
