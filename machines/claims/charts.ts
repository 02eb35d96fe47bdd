import type { AnyChart } from "../chart.ts";
import { boardChart } from "./board.ts";
import { claimChart } from "./claim.ts";

export const claimsCharts: readonly AnyChart[] = [claimChart, boardChart];
