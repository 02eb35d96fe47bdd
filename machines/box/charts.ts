import type { AnyChart } from "../chart.ts";

export const boxCharts: readonly AnyChart[] = [];
