import type { AnyChart } from "../chart.ts";

export const trainCharts: readonly AnyChart[] = [];
