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

const holdersOf = (claims: Claim[]): string[] => [...new Set(claims.map(({ context }) => context.holder))];

const blockersOf = (actors: Registry, { context: { holder, resources } }: Claim): string[] =>
  holdersOf(rivalsOf(actors, holder, resources).filter(isHeld));

/** The shortest chain of waits that leads from `holder`, through one of `blockers`, back to it. */
function ringThrough(actors: Registry, holder: string, blockers: string[]): string[] | null {
  const trails = new Map(blockers.map((blocker) => [blocker, [holder, blocker]]));
  for (const [agent, trail] of trails) {
    if (agent === holder) return trail;
    const next = claimsOf(actors, agent).flatMap((claim) => (isHeld(claim) ? [] : blockersOf(actors, claim)));
    for (const blocker of next) if (!trails.has(blocker)) trails.set(blocker, [...trail, blocker]);
  }
  return null;
}

/**
 * Whom a claim must wait for: those who hold a part of it, else the last in `earlier` to ask for one. Only an agent
 * that holds nothing stands behind a waiter, so good manners never make a deadlock.
 */
export function judge(
  actors: Registry,
  claim: Claim,
  earlier: ReadonlySet<string>,
): { waitsFor: string[]; cycle: string[] | null } {
  const { holder, resources } = claim.context;
  const blockers = blockersOf(actors, claim);
  if (claimsOf(actors, holder).some(isHeld))
    return { waitsFor: blockers, cycle: ringThrough(actors, holder, blockers) };
  if (blockers.length > 0) return { waitsFor: blockers, cycle: null };
  const ahead = rivalsOf(actors, holder, resources).filter(({ id }) => earlier.has(id));
  return { waitsFor: holdersOf(ahead.slice(-1)), cycle: null };
}
