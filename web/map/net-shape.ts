import type { Placed } from "../net/positions.ts";

export interface Member {
  actor: Placed;
  /** 1 under its launcher, else 0. */
  depth: number;
}

/** A tab, or a workspace's trains. */
export interface Group {
  id: string;
  title: string;
  members: Member[];
}

export interface Base {
  id: string;
  tower: Placed | undefined;
  groups: Group[];
}

export interface NetShape {
  head: Placed | undefined;
  bases: Base[];
}

export const trainsGroup = "trains";

function membersOf(actors: Placed[]): Member[] {
  const ids = new Set(actors.map(({ id }) => id));
  const byParent = Map.groupBy(actors, ({ parent }) => (parent && ids.has(parent) ? parent : null));
  const below = (actor: Placed, depth: number): Member[] => [
    { actor, depth },
    ...(byParent.get(actor.id) ?? []).flatMap((child) => below(child, 1)),
  ];
  return (byParent.get(null) ?? []).flatMap((actor) => below(actor, 0));
}

/** Remembers what was made from a list, under its first actor, so that a part that has not changed is not drawn again. */
function remembering<Part>(make: (id: string, actors: Placed[]) => Part): (entry: [string, Placed[]]) => Part {
  const made = new WeakMap<Placed, { actors: Placed[]; part: Part }>();
  return ([id, actors]) => {
    const first = actors[0] as Placed;
    const known = made.get(first);
    if (known?.actors.length === actors.length && actors.every((it, at) => it === known.actors[at])) return known.part;
    const part = make(id, actors);
    made.set(first, { actors, part });
    return part;
  };
}

const groupOf = remembering((id, actors): Group => {
  const members = membersOf(actors);
  const lead = members.find(({ actor }) => actor.position === "main") ?? members[0];
  return { id, title: id === trainsGroup ? "Trains" : `Tab of ${lead?.actor.name}`, members };
});

const baseOf = remembering((id, own): Base => {
  const agents = own.filter(({ position }) => position !== "tower");
  const groups = Map.groupBy(agents, ({ position, tab }) => (position === "train" ? trainsGroup : (tab ?? "")));
  return { id, tower: own.find(({ position }) => position === "tower"), groups: [...groups].map(groupOf) };
});

/** The chain of command. All is in the order of joining, so that a newcomer goes to the end and moves nobody. */
export function shapeOf(all: Iterable<Placed>): NetShape {
  const actors = [...all].sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));
  const placed = actors.filter(({ position }) => position !== "head");
  const bases = [...Map.groupBy(placed, ({ workspace }) => workspace ?? "")].map(baseOf);
  return { head: actors.find(({ position }) => position === "head"), bases };
}

/** Only those who fit, each in the place and under the title that it has on the whole map. */
export function narrowed({ head, bases }: NetShape, fits: (actor: Placed) => boolean): NetShape {
  const kept = (actor: Placed | undefined): Placed | undefined => (actor && fits(actor) ? actor : undefined);
  const groupsOf = (group: Group): Group[] => {
    const actors = group.members.map(({ actor }) => actor).filter(fits);
    if (actors.length === 0) return [];
    return [actors.length === group.members.length ? group : { ...group, members: membersOf(actors) }];
  };
  const all = bases.map(({ id, tower, groups }) => ({ id, tower: kept(tower), groups: groups.flatMap(groupsOf) }));
  return { head: kept(head), bases: all.filter(({ tower, groups }) => tower || groups.length > 0) };
}

export const actorsOf = ({ groups }: Base): Placed[] =>
  groups.flatMap(({ members }) => members.map(({ actor }) => actor));

/** From the top of the map to its bottom. */
export function agentsInOrder(all: Iterable<Placed>): Placed[] {
  const { head, bases } = shapeOf(all);
  return [head, ...bases.flatMap((base) => [base.tower, ...actorsOf(base)])].flatMap((actor) => actor ?? []);
}
