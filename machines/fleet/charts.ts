import type { AnyChart } from "../chart.ts";
import { worktreeChart } from "../reaper/chart.ts";
import { slotChart } from "../slots/chart.ts";
import { breakerChart } from "../spend/breaker-chart.ts";
import { budgetChart } from "../spend/budget-chart.ts";
import { limitChart } from "../spend/limit-chart.ts";
import { stallChart } from "../stall/chart.ts";
import { pauseChart } from "./pause.ts";

export const fleetCharts: readonly AnyChart[] = [
  slotChart,
  worktreeChart,
  budgetChart,
  breakerChart,
  limitChart,
  stallChart,
  pauseChart,
];
