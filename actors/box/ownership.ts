import { type Owned, ownedKey } from "../../machines/box/ownership.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Registry } from "../runtime/registry.ts";

/** The unit that an actor is or works for: its main, that main's subagents, and theirs. */
export function unitOf(actors: Registry, id: string | null): Actor<Owned> | undefined {
  for (let actor = actors.get(id ?? ""); actor; actor = actors.get(actor.about.parent ?? "")) {
    const unit = actor.chart.name === "unit" ? actor : actors.holder(ownedKey(actor.id));
    if (unit) return unit as Actor<Owned>;
  }
  return undefined;
}
