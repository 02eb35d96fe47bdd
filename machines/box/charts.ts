import type { AnyChart } from "../chart.ts";
import { dispatchChart } from "./dispatch.ts";
import { relayedChart } from "./relayed.ts";
import { unitChart } from "./unit-chart.ts";

export const boxCharts: readonly AnyChart[] = [unitChart, dispatchChart, relayedChart];
