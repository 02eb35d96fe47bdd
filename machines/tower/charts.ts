import type { AnyChart } from "../chart.ts";
import { headChart, towerChart } from "./chart.ts";
import { instructionChart } from "./instruction.ts";
import { proposalChart } from "./proposal.ts";
import { runChart } from "./run-chart.ts";

export const towerCharts: readonly AnyChart[] = [towerChart, headChart, runChart, instructionChart, proposalChart];
