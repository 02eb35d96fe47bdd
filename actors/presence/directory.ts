import { Refusal } from "../../machines/refusal.ts";
import { listed } from "../../machines/words.ts";
import type { Actor } from "../runtime/actor.ts";
import { groupOf, type Registry } from "../runtime/registry.ts";

const namesShown = 30;

/** Among namesakes an agent means its own child, else the one in its workspace. */
function nearest(candidates: Actor[], asker: Actor | null): Actor[] {
  const children = candidates.filter(({ about }) => asker && about.parent === asker.id);
  const neighbours = candidates.filter(({ about }) => asker && about.workspace === asker.about.workspace);
  return [children, neighbours].find((list) => list.length > 0) ?? candidates;
}

/** The actor that an id or a name means. A living actor goes before an ended one of the same name. */
export function findActor(actors: Registry, who: string, asker: Actor | null = null): Actor {
  const byId = actors.get(who);
  if (byId) return byId;
  const living = actors.group(groupOf.name(who));
  const [found, ...others] = nearest(living.length > 0 ? living : actors.ended(namesShown, who), asker);
  if (found && others.length === 0) return found;
  if (found) {
    const candidates = [found, ...others].map(({ id, about }) => `${id} (${about.position} in ${about.workspace})`);
    throw new Refusal("ambiguous-name", `several are called ${who}. Use an id: ${listed(candidates, namesShown)}.`);
  }
  const known = actors.all().flatMap(({ about }) => (about.position ? [about.name] : []));
  throw new Refusal("unknown-name", `nobody is called ${who}. Known: ${listed(known, namesShown) || "nobody yet"}.`);
}
