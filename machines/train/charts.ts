import type { AnyChart } from "../chart.ts";
import { carChart } from "./car-chart.ts";
import { trainChart } from "./chart.ts";

export const trainCharts: readonly AnyChart[] = [trainChart, carChart];
