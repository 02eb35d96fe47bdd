import type { AnyStateMachine, AnyStateNode, AnyTransitionDefinition } from "xstate";

export interface OutlineNode {
  /** The state path; the root's is empty. */
  path: string;
  name: string;
  type: "atomic" | "compound" | "parallel" | "final" | "history";
  initial: string | null;
  description: string | null;
  tags: string[];
  children: OutlineNode[];
}

export interface OutlineEdge {
  /** `<source>/<event>/<index>`: the journal names the transitions taken by this. */
  id: string;
  source: string;
  /** Empty for a transition that stays where it is. */
  targets: string[];
  event: string;
  guard: string | null;
  actions: string[];
  /** `because` is the guard that refused: the edge's own, or those before a fallback, negated. */
  refusal: { code: string; because: string } | null;
}

/** A machine as plain data, to be drawn. */
export interface Outline {
  root: OutlineNode;
  edges: OutlineEdge[];
}

const pathOf = (node: AnyStateNode): string => node.path.join(".");

function nameOf(named: unknown): string {
  return typeof named === "string" ? named : ((named as { type?: string }).type ?? "inline");
}

function refusalOf(transition: AnyTransitionDefinition, earlier: AnyTransitionDefinition[]): OutlineEdge["refusal"] {
  const action: unknown = transition.actions.find((candidate) => nameOf(candidate) === "refuse");
  if (!action) return null;
  const because = transition.guard
    ? nameOf(transition.guard)
    : earlier.map((other) => `not ${nameOf(other.guard)}`).join(", ");
  return { code: (action as { params: { code: string } }).params.code, because };
}

/** Every transition of a machine, by the object that XState reports when it takes one. */
export function edgesOf(node: AnyStateNode): Map<AnyTransitionDefinition, OutlineEdge> {
  const edges = new Map(Object.values(node.states).flatMap((child) => [...edgesOf(child)]));
  const source = pathOf(node);
  for (const [event, transitions] of [...node.transitions, ["always", node.always ?? []] as const]) {
    transitions.forEach((transition: AnyTransitionDefinition, index: number) => {
      edges.set(transition, {
        id: `${source}/${event}/${index}`,
        source,
        targets: transition.target?.map(pathOf) ?? [],
        event,
        guard: transition.guard ? nameOf(transition.guard) : null,
        actions: transition.actions.map(nameOf),
        refusal: refusalOf(transition, transitions.slice(0, index)),
      });
    });
  }
  return edges;
}

function outlineNode(node: AnyStateNode): OutlineNode {
  const initial = node.type === "compound" ? node.initial.target[0] : undefined;
  return {
    path: pathOf(node),
    name: node.key,
    type: node.type,
    initial: initial ? pathOf(initial) : null,
    description: node.description ?? null,
    tags: node.tags,
    children: Object.values(node.states).map(outlineNode),
  };
}

export function outline(machine: AnyStateMachine): Outline {
  return { root: outlineNode(machine.root), edges: [...edgesOf(machine.root).values()] };
}
