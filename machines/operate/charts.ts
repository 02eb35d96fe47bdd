import type { AnyChart } from "../chart.ts";
import { remoteChart } from "./remote.ts";
import { operateSessionChart } from "./session.ts";

export const operateCharts: readonly AnyChart[] = [operateSessionChart, remoteChart];
