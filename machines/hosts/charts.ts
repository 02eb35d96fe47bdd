import type { AnyChart } from "../chart.ts";

export const hostsCharts: readonly AnyChart[] = [];
