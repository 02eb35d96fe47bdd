import type { JSX } from "preact";
import {
  type ChartDrawing,
  chartMetrics,
  type DrawnArrow,
  type DrawnState,
  type DrawnTransition,
  isWithin,
  type Point,
} from "../../src/protocol/chart-drawing.ts";
import { memo } from "../ui/memo.ts";

const { nameSize, rowSize, head, row, inset, labelInset } = chartMetrics;

/** How a transition is lit: by the step that is shown, or by one shortly before it. */
export type Light = "taken" | "refused" | "recent";
export type Lights = ReadonlyMap<string, Light>;

/** Straight runs with rounded corners. */
function pathThrough(points: Point[]): string {
  const towards = (from: Point, to: Point): string => {
    const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
    const part = Math.min(7, length / 2) / length;
    return `${from.x + (to.x - from.x) * part} ${from.y + (to.y - from.y) * part}`;
  };
  const pieces = points.map((point, index) => {
    const [before, after] = [points[index - 1], points[index + 1]];
    if (!before || !after) return `${before ? "L" : "M"}${point.x} ${point.y}`;
    return `L${towards(point, before)}Q${point.x} ${point.y} ${towards(point, after)}`;
  });
  return pieces.join("");
}

function arrowhead(points: Point[]): string {
  const [from = { x: 0, y: 0 }, tip = from] = points.slice(-2);
  const degrees = (Math.atan2(tip.y - from.y, tip.x - from.x) * 180) / Math.PI;
  return `translate(${tip.x} ${tip.y}) rotate(${degrees})`;
}

interface RowsProps extends Point {
  rows: DrawnTransition[];
  width: number;
  indent: number;
  lights: Lights;
}

function Rows({ rows, x, y, width, indent, lights }: RowsProps): JSX.Element {
  return (
    <>
      {rows.map(({ id, event, condition, note, refusal, actions }, index) => (
        <g key={id} class="transition" data-edge={id} data-light={lights.get(id)}>
          <title>{[event, condition, actions.length > 0 && `/ ${actions.join(", ")}`].filter(Boolean).join(" ")}</title>
          <rect x={x + 1} y={y + index * row} width={width - 2} height={row} rx="6" />
          <text x={x + indent} y={y + index * row + 13} font-size={rowSize}>
            {event}
            {condition && <tspan class="guard"> {condition}</tspan>}
            {note && <tspan class={refusal ? "refusal" : "guard"}> {note}</tspan>}
          </text>
        </g>
      ))}
    </>
  );
}

function State({ state, isActive, lights }: { state: DrawnState; isActive: boolean; lights: Lights }): JSX.Element {
  const { x, y, width, height, name, path, type, description, isLeaf, isRegion, isInitial, rows } = state;
  const shape = path === "" ? "root" : isRegion ? "region" : isLeaf ? "leaf" : "compound";
  return (
    <g class={`state ${shape}`} data-state={path} data-active={isActive}>
      {description && <title>{description}</title>}
      <rect class="frame" x={x} y={y} width={width} height={height} rx={isLeaf ? 7 : 10} />
      {type === "final" && <rect class="final" x={x + 3} y={y + 3} width={width - 6} height={height - 6} rx="5" />}
      {isInitial && <path class="initial" d={`M${x + inset} ${y + 11}l6 4-6 4z`} />}
      <text class="name" x={x + inset + (isInitial ? 11 : 0)} y={y + 20} font-size={nameSize}>
        {name}
        {type === "parallel" && <tspan class="aside"> parallel</tspan>}
      </text>
      <Rows rows={rows} x={x} y={y + head} width={width} indent={inset} lights={lights} />
    </g>
  );
}

function lightOf({ rows }: DrawnArrow, lights: Lights): Light | undefined {
  const lit = rows.map(({ id }) => lights.get(id));
  return lit.find((light) => light && light !== "recent") ?? lit.find(Boolean);
}

interface StatechartProps {
  drawing: ChartDrawing;
  /** The active leaf states. */
  states: readonly string[];
  lights: Lights;
}

export const Statechart = memo(({ drawing, states, lights }: StatechartProps) => {
  const isActive = (path: string): boolean => states.some((leaf) => isWithin(leaf, path));
  return (
    <svg class="statechart" width={drawing.width} height={drawing.height} role="img">
      <title>Statechart. Active: {states.join(", ")}</title>
      {drawing.states.map((state) => (
        <State key={state.path} state={state} isActive={isActive(state.path)} lights={lights} />
      ))}
      {drawing.arrows.map((arrow, index) => (
        <g key={index} class="arrow" data-light={lightOf(arrow, lights)}>
          <path class="line" d={pathThrough(arrow.points)} />
          <circle cx={arrow.points[0]?.x} cy={arrow.points[0]?.y} r="2.5" />
          <path class="tip" d="M0 0-7-3.7v7.4z" transform={arrowhead(arrow.points)} />
        </g>
      ))}
      {drawing.arrows.map((arrow, index) => (
        <g key={index} class="label" data-light={lightOf(arrow, lights)}>
          <rect class="frame" {...arrow.label} rx="9" />
          <Rows {...arrow.label} y={arrow.label.y + labelInset} rows={arrow.rows} indent={8} lights={lights} />
        </g>
      ))}
    </svg>
  );
});
