import type { AnyChart } from "../chart.ts";

export const operateCharts: readonly AnyChart[] = [];
