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

/** The shortest chain of waits that leads from one of `first` to one of `goals`. */
function chainTo(
  actors: Registry,
  first: string[],
  goals: string[],
  waitsOf: (waiting: Claim) => string[],
): string[] | null {
  const trails = new Map(first.map((agent) => [agent, [agent]]));
  for (const [agent, trail] of trails) {
    if (goals.includes(agent)) return trail;
    const next = claimsOf(actors, agent).flatMap((claim) => (isHeld(claim) ? [] : waitsOf(claim)));
    for (const other of next) if (!trails.has(other)) trails.set(other, [...trail, other]);
  }
  return null;
}

/** The agent and its launcher, as far as they hold anything. Whoever waits for a launcher waits for its subagents. */
const holdersBehind = (actors: Registry, agent: string): string[] =>
  [agent, actors.get(agent)?.about.parent].flatMap((id) => (id && claimsOf(actors, id).some(isHeld) ? id : []));

/** Whether a claim that is free but for earlier waiters could be holding those up itself. */
export const mayBeInTheWay = (actors: Registry, claim: Claim): boolean =>
  holdersBehind(actors, claim.context.holder).length > 0 && blockersOf(actors, claim).length === 0;

/**
 * Whom a claim must wait for: those who hold a part of it, else the last in `earlier` to ask for one, so that a claim
 * on several things does not starve. It passes waiters that wait for it, so good manners never make a deadlock.
 */
export function judge(
  actors: Registry,
  claim: Claim,
  earlier: ReadonlySet<string>,
): { waitsFor: string[]; cycle: string[] | null } {
  const { holder, resources } = claim.context;
  const blockers = blockersOf(actors, claim);
  const own = holdersBehind(actors, holder);
  if (blockers.length > 0) {
    const ring = own.includes(holder) && chainTo(actors, blockers, [holder], (other) => blockersOf(actors, other));
    return { waitsFor: blockers, cycle: ring ? [holder, ...ring] : null };
  }
  const ahead = holdersOf(rivalsOf(actors, holder, resources).filter(({ id }) => earlier.has(id)));
  const passes = own.length > 0 && chainTo(actors, ahead, own, ({ context }) => context.waitsFor);
  return { waitsFor: passes ? [] : ahead.slice(-1), cycle: null };
}
