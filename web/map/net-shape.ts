import type { ActorView } from "../../machines/actor-view.ts";

export interface Member {
  actor: ActorView;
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
  tower: ActorView | undefined;
  groups: Group[];
}

export interface NetShape {
  head: ActorView | undefined;
  bases: Base[];
}

export const trainsGroup = "trains";

function membersOf(actors: ActorView[]): Member[] {
  const ids = new Set(actors.map(({ id }) => id));
  const byParent = Map.groupBy(actors, ({ parent }) => (parent && ids.has(parent) ? parent : null));
  const below = (actor: ActorView, depth: number): Member[] => [
    { actor, depth },
    ...(byParent.get(actor.id) ?? []).flatMap((child) => below(child, 1)),
  ];
  return (byParent.get(null) ?? []).flatMap((actor) => below(actor, 0));
}

/** The chain of command. All is in the order of joining, so that a newcomer goes to the end and moves nobody. */
export function shapeOf(all: Iterable<ActorView>): NetShape {
  const actors = [...all]
    .filter(({ position }) => position)
    .sort((a, b) => a.createdAt - b.createdAt || (a.id < b.id ? -1 : 1));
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

export const actorsOf = ({ groups }: Base): ActorView[] =>
  groups.flatMap(({ members }) => members.map(({ actor }) => actor));
