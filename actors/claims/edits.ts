import { type Resource, shortForm } from "../../machines/claims/resource.ts";
import { bounded } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Claims } from "./claims.ts";
import { isHeld, rivalsOf } from "./clashes.ts";

export interface Edit {
  /** The real path, so that two checkouts of one project do not meet. */
  file: string;
  resource: Resource;
  /** Whether it differs from its last commit, before this write. */
  uncommitted: boolean;
}

const documentsKept = 20_000;

/** Remembers who wrote which file, and speaks up once when a write runs into another agent's work or claim. */
export class Edits {
  readonly #core: Core;
  readonly #claims: Claims;
  /** By file: who has written it since it was last seen committed. All of them know of each other. */
  readonly #writers: Collection<string[]>;
  /** By claim and writer: that the two were told. */
  readonly #warned: Collection<true>;

  constructor(core: Core, claims: Claims) {
    this.#core = core;
    this.#claims = claims;
    this.#writers = bounded(core.runtime.collection("file-writers"), documentsKept);
    this.#warned = bounded(core.runtime.collection("claim-warning"), documentsKept);
  }

  otherWriters(file: string, writer: string): Actor[] {
    const others = (this.#writers.get(file) ?? []).filter((id) => id !== writer);
    return others.flatMap((id) => this.#core.runtime.actors.get(id) ?? []).filter(({ ended }) => !ended);
  }

  record(writer: Actor, { file, resource, uncommitted }: Edit): void {
    const known = this.#writers.get(file) ?? [];
    const others = uncommitted ? this.otherWriters(file, writer.id) : [];
    const writers = [...others.map(({ id }) => id), writer.id];
    if (writers.toSorted().join() !== known.toSorted().join()) this.#writers.put(file, writers);
    if (!known.includes(writer.id))
      for (const { id } of others) this.#warn(writer, id, resource, "has uncommitted edits in the same checkout");
    const { actors } = this.#core.runtime;
    for (const claim of rivalsOf(actors, writer.id, [resource]).filter(isHeld)) {
      const key = `${claim.id}/${writer.id}`;
      if (this.#warned.get(key)) continue;
      this.#warned.put(key, true);
      if (!others.some(({ id }) => id === claim.context.holder) || known.includes(writer.id))
        this.#warn(writer, claim.context.holder, resource, "holds a claim");
    }
  }

  #warn({ id, about }: Actor, other: string, resource: Resource, because: string): void {
    const { mail, runtime } = this.#core;
    const { workspace, name } = about;
    const text = `${name} is writing ${shortForm(resource, workspace)}, where ${this.#claims.nameOf(other)} ${because}`;
    const advice = "Agree who goes on, and do not revert or commit the other's changes.";
    for (const to of [id, other]) if (runtime.actors.get(to)) mail.notify(to, `Collision: ${text}. ${advice}`);
    this.#claims.announce({ kind: "collision", workspace, by: id, text });
  }
}
