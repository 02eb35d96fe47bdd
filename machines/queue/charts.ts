import type { AnyChart } from "../chart.ts";

export const queueCharts: readonly AnyChart[] = [];
