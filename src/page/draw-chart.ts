import type { ELK, ElkNode, ElkShape } from "elkjs/lib/elk-api.js";
import type { Outline, OutlineNode } from "../../machines/outline.ts";
import {
  type Box,
  type ChartDrawing,
  type DrawnState,
  isWithin,
  type Point,
  type Size,
} from "../protocol/chart-drawing.ts";
import { chartGraph, elkId, headSize, type Move, sortTransitions, type Transitions } from "./chart-graph.ts";
import { focusPaths, foldOutline } from "./fold-outline.ts";

const gap = 12;
/** The most that can be read whole on a laptop. Of several layouts, the one that is largest in it wins. */
const canvas: Size = { width: 1650, height: 1250 };

const scaleOf = ({ width, height }: Size): number => Math.min(canvas.width / width, canvas.height / height);
const largest = <Option extends Size>(options: Option[]): Option =>
  options.reduce((best, option) => (scaleOf(option) > scaleOf(best) ? option : best));

function boxOf({ x = 0, y = 0, width = 0, height = 0 }: ElkShape): Box {
  return { x: Math.round(x), y: Math.round(y), width: Math.round(width), height: Math.round(height) };
}

function stateOf(node: OutlineNode, parent: OutlineNode | null, box: Box, { staying }: Transitions): DrawnState {
  const { children, initial: _, ...facts } = node;
  const place = { isInitial: parent?.initial === node.path, isRegion: parent?.type === "parallel" };
  return { ...facts, ...box, ...place, isLeaf: children.length === 0, rows: staying.get(node.path) ?? [] };
}

function readLayout(laid: ElkNode, top: OutlineNode, above: OutlineNode | null, all: Transitions): ChartDrawing {
  const statesOf = (node: OutlineNode, parent: OutlineNode | null, around: ElkNode): DrawnState[] => {
    const own = around.children?.find(({ id }) => id === elkId(node.path)) ?? around;
    return [stateOf(node, parent, boxOf(own), all), ...node.children.flatMap((child) => statesOf(child, node, own))];
  };
  const arrows = (laid.edges ?? []).map(({ id, sections = [], labels }) => {
    const { rows, isTurned } = all.moving[Number(id)] as Move;
    const points = sections
      .flatMap(({ startPoint, bendPoints = [], endPoint }) => [startPoint, ...bendPoints, endPoint])
      .map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
    return { points: isTurned ? points.reverse() : points, label: boxOf(labels?.[0] ?? {}), rows };
  });
  const { width, height } = boxOf(laid);
  return { width, height, states: statesOf(top, above, laid), arrows };
}

/** Moves a region into its cell, and stretches its frame to fill the cell. */
function placed({ states, arrows }: ChartDrawing, cell: Box): Pick<ChartDrawing, "states" | "arrows"> {
  const move = <Shape extends Point>(shape: Shape): Shape => ({ ...shape, x: shape.x + cell.x, y: shape.y + cell.y });
  return {
    states: states.map((state, index) => (index === 0 ? { ...state, ...cell } : move(state))),
    arrows: arrows.map((arrow) => ({ ...arrow, points: arrow.points.map(move), label: move(arrow.label) })),
  };
}

type Packing = Size & { cells: { region: ChartDrawing; cell: Box }[] };

/** Fills rows up to a width, each region going to the first row with room for it. */
function pack(regions: ChartDrawing[], limit: number, head: Size): Packing {
  const widthOf = (row: Size[]): number => row.reduce((sum, { width }) => sum + width + gap, gap);
  const rows: ChartDrawing[][] = [];
  for (const region of regions) {
    const room = rows.find((row) => widthOf([...row, region]) <= limit);
    if (room) room.push(region);
    else rows.push([region]);
  }
  const width = Math.max(head.width, ...rows.map(widthOf));
  const packing: Packing = { width, height: head.height + 4, cells: [] };
  for (const row of rows) {
    const height = Math.max(...row.map((region) => region.height));
    const spare = Math.floor((width - widthOf(row)) / row.length);
    let x = gap;
    for (const region of row) {
      packing.cells.push({ region, cell: { x, y: packing.height, width: region.width + spare, height } });
      x += region.width + spare + gap;
    }
    packing.height += height + gap;
  }
  return packing;
}

/** Each way to take one layout of every region, up to a number that is quick to try. */
function combinations([own, ...others]: ChartDrawing[][]): ChartDrawing[][] {
  if (!own) return [[]];
  return combinations(others)
    .flatMap((rest) => own.map((layout) => [layout, ...rest]))
    .slice(0, 64);
}

/** Lays a chart out. Regions that no arrow joins are laid out one by one and packed, which wastes less room. */
async function draw(elk: ELK, outline: Outline): Promise<ChartDrawing> {
  const { root } = outline;
  const transitions = sortTransitions(outline);
  const layouts = (top: OutlineNode, above: OutlineNode | null): Promise<ChartDrawing[]> =>
    Promise.all(
      (["RIGHT", "DOWN"] as const).map(async (direction) =>
        readLayout(await elk.layout(chartGraph(top, transitions, direction)), top, above, transitions),
      ),
    );
  const staysInRegion = ({ source, target }: Move): boolean =>
    root.children.some(({ path }) => isWithin(source, path) && isWithin(target, path));
  if (root.type !== "parallel" || !transitions.moving.every(staysInRegion)) return largest(await layouts(root, null));

  const options = await Promise.all(root.children.map((region) => layouts(region, root)));
  const limits = Array.from({ length: 100 }, (_, step) => 400 + step * 40);
  const head = headSize(root, transitions);
  const packings = combinations(options).flatMap((chosen) => limits.map((limit) => pack(chosen, limit, head)));
  const { width, height, cells } = largest(packings);
  const regions = cells.map(({ region, cell }) => placed(region, cell));
  return {
    width,
    height,
    states: [stateOf(root, null, { x: 0, y: 0, width, height }, transitions), ...regions.flatMap((it) => it.states)],
    arrows: regions.flatMap((it) => it.arrows),
  };
}

export async function drawChart(elk: ELK, outline: Outline): Promise<ChartDrawing> {
  const whole = await draw(elk, outline);
  const paths = focusPaths(outline.root);
  if (scaleOf(whole) >= 1 || paths.length < 2) return whole;
  const focused = await Promise.all(paths.map(async (path) => [path, await draw(elk, foldOutline(outline, path))]));
  return { ...whole, focused: Object.fromEntries(focused) };
}
