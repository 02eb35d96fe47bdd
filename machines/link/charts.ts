import type { AnyChart } from "../chart.ts";

export const linkCharts: readonly AnyChart[] = [];
