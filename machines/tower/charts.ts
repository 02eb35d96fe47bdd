import type { AnyChart } from "../chart.ts";

export const towerCharts: readonly AnyChart[] = [];
