import type { AnyChart } from "../chart.ts";

export const claimsCharts: readonly AnyChart[] = [];
