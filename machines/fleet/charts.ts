import type { AnyChart } from "../chart.ts";

export const fleetCharts: readonly AnyChart[] = [];
