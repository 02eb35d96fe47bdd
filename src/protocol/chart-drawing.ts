import type { OutlineEdge, OutlineNode } from "../../machines/outline.ts";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

export type Box = Point & Size;

/** One transition in words. `note` follows the event: its guard, its refusal, or what it does. */
export interface DrawnTransition extends OutlineEdge {
  condition: string;
  note: string;
}

export interface DrawnState extends Box, Omit<OutlineNode, "children" | "initial"> {
  isInitial: boolean;
  isRegion: boolean;
  isLeaf: boolean;
  /** Transitions that stay in it, listed under its name. */
  rows: DrawnTransition[];
}

/** All transitions from one state to another share an arrow, and are the rows of its label. */
export interface DrawnArrow {
  points: Point[];
  label: Box;
  rows: DrawnTransition[];
}

/** A chart, laid out by the build. The page fetches it as `chart-<name>.json`. Parents come before their children. */
export interface ChartDrawing extends Size {
  states: DrawnState[];
  arrows: DrawnArrow[];
  /** For a chart too large to read whole: by state path, a drawing with only that state and its ancestors unfolded. */
  focused?: Record<string, ChartDrawing>;
}

/** In pixels. The layout reserves room by these, and the page draws by them. */
export const chartMetrics = { nameSize: 15, rowSize: 13, head: 29, row: 17, inset: 10, labelInset: 3 } as const;

/** Whether a state is another one, or lies inside it. */
export const isWithin = (path: string, ancestor: string): boolean =>
  ancestor === "" || path === ancestor || path.startsWith(`${ancestor}.`);
