import type { Placed } from "../net/positions.ts";

export interface Member {
  actor: Placed;
  /** 1 under its launcher, else 0. */
  depth: number;
}

/** A tab, or a workspace's trains. */
export interface Group {
  id: string;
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

/** The chain of command. All is in the order of joining, so that a newcomer goes to the end and moves nobody. */
export function shapeOf(all: Iterable<Placed>): NetShape {
  const actors = [...all].sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));
  const placed = actors.filter(({ position }) => position !== "head");
  const bases = [...Map.groupBy(placed, ({ workspace }) => workspace ?? "")].map(([id, own]) => {
    const agents = own.filter(({ position }) => position !== "tower");
    const groups = Map.groupBy(agents, ({ position, tab }) => (position === "train" ? trainsGroup : (tab ?? "")));
    return {
      id,
      tower: own.find(({ position }) => position === "tower"),
      groups: [...groups].map(([group, members]) => ({ id: group, members: membersOf(members) })),
    };
  });
  return { head: actors.find(({ position }) => position === "head"), bases };
}

export const actorsOf = ({ groups }: Base): Placed[] =>
  groups.flatMap(({ members }) => members.map(({ actor }) => actor));

/** From the top of the map to its bottom. */
export function agentsInOrder(all: Iterable<Placed>): Placed[] {
  const { head, bases } = shapeOf(all);
  return [head, ...bases.flatMap((base) => [base.tower, ...actorsOf(base)])].flatMap((actor) => actor ?? []);
}
