import { unitOf } from "../../actors/box/ownership.ts";
import type { Grant, Rules } from "../../actors/box/ports.ts";
import { belongsTo } from "../../actors/link/in-project.ts";
import type { Address } from "../../actors/link/ports.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import type { Owned } from "../../machines/box/ownership.ts";
import { type Policy, rightsOf } from "../../machines/box/policy.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Teams } from "../link/teams.ts";
import type { PolicyFile } from "./policy-file.ts";

/** Who may do what on this box, by the policy and the roster as they are now. */
export class Access implements Rules {
  readonly #runtime: Runtime;
  readonly #teams: Teams;
  readonly #policy: PolicyFile;

  constructor(runtime: Runtime, teams: Teams, policy: PolicyFile) {
    this.#runtime = runtime;
    this.#teams = teams;
    this.#policy = policy;
  }

  get isBox(): boolean {
    return this.#policy.path !== null;
  }

  policy(): Policy | Refusal {
    return this.#policy.read();
  }

  usablePolicy(): Promise<Policy> {
    return this.#policy.whenUsable();
  }

  isAdmin({ team, device }: Address): boolean {
    return this.#teams.get(team)?.roster.members.get(device)?.role === "admin";
  }

  onChange(listener: () => void): void {
    this.#policy.onChange(listener);
    this.#teams.onChange(() => this.isBox && this.#runtime.transaction.afterCommit(listener));
  }

  unitOf(actor: string | null): Actor<Owned> | undefined {
    return unitOf(this.#runtime.actors, actor);
  }

  grantOf({ team: teamId, device }: Address): Grant | Refusal {
    const team = this.#teams.get(teamId);
    const role = team?.isIn ? team.roster.members.get(device)?.role : undefined;
    if (!team || !role) return new Refusal("not-in-team", "this computer and the box are not in one team any more.");
    const policy = this.#policy.read();
    if (policy instanceof Refusal) return policy;
    const rights = rightsOf(policy, device, role);
    const isInProject = (actor: Actor): boolean => {
      const unit = this.unitOf(actor.id);
      return unit ? unit.context.team === teamId : belongsTo(this.#runtime.actors, actor, team.folder);
    };
    const refusalToOperate = (actor: Actor): Refusal | null => {
      if (rights.operates === "nothing")
        return new Refusal("not-operator", "the box's policy does not let this computer operate it.");
      if (isInProject(actor) && (rights.operates === "all" || this.unitOf(actor.id)?.context.controller === device))
        return null;
      return new Refusal("not-yours", "the box's policy lets this computer operate only the units that it dispatched.");
    };
    const isTheirTower = (actor: Actor): boolean =>
      rights.operates !== "nothing" && actor.about.position === "tower" && isInProject(actor);
    return {
      ...rights,
      isAdmin: role === "admin",
      refusalToOperate,
      sees: (actor) => isTheirTower(actor) || !refusalToOperate(actor),
    };
  }
}
