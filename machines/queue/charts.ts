import { autoChart } from "../auto/chart.ts";
import type { AnyChart } from "../chart.ts";
import { itemChart } from "./chart.ts";

export const queueCharts: readonly AnyChart[] = [itemChart, autoChart];
