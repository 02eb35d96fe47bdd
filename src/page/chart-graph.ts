import type { ElkExtendedEdge, ElkNode } from "elkjs/lib/elk-api.js";
import type { Outline, OutlineEdge, OutlineNode } from "../../machines/outline.ts";
import { chartMetrics, type DrawnTransition, isWithin, type Size } from "../protocol/chart-drawing.ts";

const { nameSize, rowSize, head, row, inset, labelInset } = chartMetrics;
const padding = 12;
/** A name is bold. DejaVu Sans, the default of many Linux systems, grows by this much. */
const boldWidth = 1.14;

export type Direction = "RIGHT" | "DOWN";

export interface Move {
  source: string;
  target: string;
  rows: DrawnTransition[];
  /** It leads back, so ELK gets it turned round. Left to itself, ELK sends it around the outside of both states. */
  isTurned: boolean;
}

export interface Transitions {
  /** By the state that they stay in. */
  staying: Map<string, DrawnTransition[]>;
  moving: Move[];
}

/** The build has no font to measure with, so this errs on the wide side of the usual interface fonts. */
function textWidth(text: string, size: number): number {
  const ems = (letter: string): number => {
    if (/[iljI.,:[\] /]/.test(letter)) return 0.3;
    if (/[tfr-]/.test(letter)) return 0.41;
    if (/[mwMW]|[^ -~]/.test(letter)) return 0.92;
    return /[A-Z]/.test(letter) ? 0.71 : 0.6;
  };
  return Math.ceil([...text].reduce((sum, letter) => sum + ems(letter), 0) * size);
}

const rowsWidth = (rows: DrawnTransition[]): number =>
  Math.max(0, ...rows.map((it) => textWidth([it.event, it.condition, it.note].join(" ").trim(), rowSize)));

function inWords(edge: OutlineEdge, stays: boolean): DrawnTransition {
  const isFallback = !edge.id.endsWith("/0");
  const condition = edge.guard ? `[${edge.guard}]` : isFallback ? "[else]" : "";
  const action = stays && !edge.guard && edge.actions[0] ? `/ ${edge.actions[0]}` : "";
  return { ...edge, condition, note: edge.refusal ? `✕ ${edge.refusal.code}` : action };
}

/** Marks the moves that close a cycle among a state's children, searching from its initial one. */
function turnBackMoves({ children, initial }: OutlineNode, moves: Move[]): void {
  const visited = new Set<OutlineNode>();
  const visit = (child: OutlineNode, trail: OutlineNode[]): void => {
    if (visited.has(child)) return;
    visited.add(child);
    for (const move of moves.filter(({ source }) => isWithin(source, child.path))) {
      const next = children.find(({ path }) => isWithin(move.target, path));
      if (next && trail.includes(next)) move.isTurned = true;
      else if (next) visit(next, [...trail, child]);
    }
    turnBackMoves(child, moves);
  };
  for (const child of [...children.filter(({ path }) => path === initial), ...children]) visit(child, []);
}

export function sortTransitions({ root, edges }: Outline): Transitions {
  const ends = edges.flatMap((edge) =>
    (edge.targets.length > 0 ? edge.targets : [edge.source]).map((target) => ({ edge, target })),
  );
  const transitions: Transitions = { staying: new Map(), moving: [] };
  for (const group of Map.groupBy(ends, ({ edge, target }) => `${edge.source} ${target}`).values()) {
    const [source, target] = [group[0]?.edge.source ?? "", group[0]?.target ?? ""];
    const rows = group.map(({ edge }) => inWords(edge, source === target));
    if (source === target) transitions.staying.set(source, rows);
    else transitions.moving.push({ source, target, rows, isTurned: false });
  }
  turnBackMoves(root, transitions.moving);
  return transitions;
}

/** The room for a state's name and the transitions listed under it. */
export function headSize(node: OutlineNode, { staying }: Transitions): Size {
  const rows = staying.get(node.path) ?? [];
  const name = textWidth(node.name, nameSize * boldWidth) + (node.type === "parallel" ? 64 : 11);
  return {
    width: Math.ceil(Math.max(name, rowsWidth(rows)) + 2 * inset),
    height: head + (rows.length > 0 ? rows.length * row + 6 : 0),
  };
}

const endsOf = ({ source, target, isTurned }: Move): [string, string] =>
  isTurned ? [target, source] : [source, target];

export const elkId = (path: string): string => `state:${path}`;

/** A state with all that lies inside it, as ELK takes it. An edge's id is its index in `transitions.moving`. */
export function chartGraph(top: OutlineNode, transitions: Transitions, direction: Direction): ElkNode {
  const spacing = {
    "elk.spacing.nodeNode": "9",
    "elk.spacing.edgeNode": "8",
    "elk.spacing.edgeEdge": "6",
    "elk.spacing.edgeLabel": "0",
    "elk.layered.spacing.nodeNodeBetweenLayers": "14",
    "elk.layered.spacing.edgeNodeBetweenLayers": "12",
    "elk.layered.spacing.edgeEdgeBetweenLayers": "7",
    "elk.layered.nodePlacement.strategy": "NETWORK_SIMPLEX",
  };
  const nodeOf = (node: OutlineNode): ElkNode => {
    const { width, height } = headSize(node, transitions);
    if (node.children.length === 0) return { id: elkId(node.path), width, height };
    const initialFirst = node.children.toSorted((a, b) => +(b.path === node.initial) - +(a.path === node.initial));
    // Arrows that come down into a state would cross its heading, so there the heading gets a column of its own.
    const isEntered = transitions.moving.some((move) => {
      const [from, to] = endsOf(move);
      const isInside = (path: string): boolean => path !== node.path && isWithin(path, node.path);
      return isInside(to) && !isInside(from);
    });
    const [top, left] = direction === "DOWN" && isEntered ? [padding, width] : [height + 4, padding];
    return {
      id: elkId(node.path),
      children: initialFirst.map(nodeOf),
      layoutOptions: {
        ...spacing,
        "elk.padding": `[top=${top},left=${left},bottom=${padding},right=${padding}]`,
        "elk.nodeSize.constraints": "MINIMUM_SIZE",
        // ELK applies a nested node's minimum before it turns the drawing downwards.
        "elk.nodeSize.minimum": direction === "DOWN" ? `(${height},${width})` : `(${width},${height})`,
      },
    };
  };
  const edges = transitions.moving.flatMap((move, index): ElkExtendedEdge[] => {
    const { rows } = move;
    const [source, target] = endsOf(move);
    if (!isWithin(source, top.path)) return [];
    const size = { width: rowsWidth(rows) + 16, height: rows.length * row + 2 * labelInset };
    const label = { ...size, text: "-", layoutOptions: { "elk.edgeLabels.inline": "true" } };
    return [{ id: String(index), sources: [elkId(source)], targets: [elkId(target)], labels: [label] }];
  });
  return {
    id: "drawing",
    children: [nodeOf(top)],
    edges,
    layoutOptions: {
      ...spacing,
      "elk.algorithm": "layered",
      "elk.direction": direction,
      "elk.hierarchyHandling": "INCLUDE_CHILDREN",
      "elk.padding": "[top=0,left=0,bottom=0,right=0]",
      "elk.json.shapeCoords": "ROOT",
      "elk.json.edgeCoords": "ROOT",
    },
  };
}
