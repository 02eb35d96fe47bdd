import { groupOf, type Registry } from "../runtime/registry.ts";

/** The wanted name or, if a living actor has that, one with the end of `id` behind it. */
export function freeName(actors: Registry, wanted: string, id: string): string {
  const isFree = (name: string): boolean => actors.groupSize(groupOf.name(name)) === 0;
  return [wanted, `${wanted}-${id.slice(-3)}`].find(isFree) ?? `${wanted}-${id}`;
}
