import { type ClaimContext, claimChart, claimGroup } from "../../machines/claims/claim.ts";
import { covers, foldersOf, type Resource } from "../../machines/claims/resource.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Registry } from "../runtime/registry.ts";

export type Claim = Actor<ClaimContext>;

export const isHeld = ({ active }: Claim): boolean => active.has("open.held");

export const claimsOf = (actors: Registry, holder: string): Claim[] => actors.living(claimChart, claimGroup.of(holder));

/** The part of a claim that touches any of `resources`. */
export const sharedPart = ({ context }: Claim, resources: readonly Resource[]): Resource[] =>
  context.resources.filter((own) => resources.some((other) => covers(own, other) || covers(other, own)));

/** Others' open claims that touch any of `resources`. A launcher claims for its subagents, so its own do not count. */
export function rivalsOf(actors: Registry, holder: string, resources: readonly Resource[]): Claim[] {
  const launcher = actors.get(holder)?.about.parent;
  const groups = resources.flatMap((resource) => [
    claimGroup.below(resource),
    ...[resource, ...foldersOf(resource)].map(claimGroup.on),
  ]);
  const touching = new Set([...new Set(groups)].flatMap((group) => actors.living(claimChart, group)));
  return [...touching].filter(({ context }) => context.holder !== holder && context.holder !== launcher);
}

/** Everyone who waits for `holder`, directly or through others, each with the next one on the way to it. */
function waitersOn(actors: Registry, holder: string): Map<string, string> {
  const waits = actors
    .living(claimChart, claimGroup.waiting)
    .flatMap(({ context }) => context.waitsFor.map((target) => ({ waiter: context.holder, target })));
  const byTarget = Map.groupBy(waits, ({ target }) => target);
  const next = new Map([[holder, holder]]);
  for (const target of next.keys())
    for (const { waiter } of byTarget.get(target) ?? []) if (!next.has(waiter)) next.set(waiter, target);
  return next;
}

/**
 * Whom a claim must wait for: those who hold a part of it, else the last to ask before it. A waiter that itself
 * waits for this holder is overtaken, or good manners would make a deadlock. `earlier` holds the queue ahead.
 */
export function judge(
  actors: Registry,
  { context: { holder, resources } }: Claim,
  earlier: ReadonlySet<string>,
): { waitsFor: string[]; cycle: string[] | null } {
  const rivals = rivalsOf(actors, holder, resources);
  if (rivals.length === 0) return { waitsFor: [], cycle: null };
  // Nobody can wait for one who has no other claim, except behind this very one.
  const next = claimsOf(actors, holder).length > 1 ? waitersOn(actors, holder) : new Map<string, string>();
  const holding = rivals.filter(isHeld);
  const ahead = rivals.filter(({ id, context }) => earlier.has(id) && !next.has(context.holder));
  const waitsFor = [...new Set((holding.length > 0 ? holding : ahead.slice(-1)).map(({ context }) => context.holder))];
  const cycle = [holder];
  for (let at = waitsFor.find((other) => next.has(other)); at && at !== holder; at = next.get(at)) cycle.push(at);
  return { waitsFor, cycle: cycle.length > 1 ? [...cycle, holder] : null };
}
