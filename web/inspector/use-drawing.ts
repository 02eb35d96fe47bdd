import { useEffect, useState } from "preact/hooks";
import { type Box, type ChartDrawing, type DrawnTransition, isWithin } from "../../src/protocol/chart-drawing.ts";
import { useOnline } from "../net/connection.ts";

const drawings = new Map<string, ChartDrawing>();

/** A chart as the build laid it out. */
export function useDrawing(chart: string): ChartDrawing | undefined {
  const [, arrived] = useState<unknown>();
  const online = useOnline();
  useEffect(() => {
    if (!online || drawings.has(chart)) return;
    fetch(`chart-${chart}.json`)
      .then(async (response) => arrived(drawings.set(chart, await response.json()).get(chart)))
      .catch(() => {});
  }, [chart, online]);
  return drawings.get(chart);
}

/** Every transition, with the box that lists it. */
export function transitionsOf(drawing: ChartDrawing | undefined): (DrawnTransition & { box: Box })[] {
  const labels = drawing?.arrows.map(({ label, rows }) => ({ ...label, rows })) ?? [];
  return [...labels, ...(drawing?.states ?? [])].flatMap((box) => box.rows.map((row) => ({ ...row, box })));
}

/** The drawing that unfolds the least, and still shows these states. */
export function focusedOn(drawing: ChartDrawing, states: readonly string[]): ChartDrawing {
  const fitting = Object.entries(drawing.focused ?? {}).findLast(([path]) => states.every((it) => isWithin(it, path)));
  return fitting?.[1] ?? drawing;
}
