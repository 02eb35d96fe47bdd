import { boxCharts } from "./box/charts.ts";
import type { AnyChart } from "./chart.ts";
import { claimsCharts } from "./claims/charts.ts";
import { fleetCharts } from "./fleet/charts.ts";
import { hostsCharts } from "./hosts/charts.ts";
import { linkCharts } from "./link/charts.ts";
import { operateCharts } from "./operate/charts.ts";
import { queueCharts } from "./queue/charts.ts";
import { sessionChart } from "./session/chart.ts";
import { subagentChart } from "./subagent/chart.ts";
import { towerCharts } from "./tower/charts.ts";
import { trainCharts } from "./train/charts.ts";

export const charts: readonly AnyChart[] = [
  sessionChart,
  subagentChart,
  ...hostsCharts,
  ...towerCharts,
  ...claimsCharts,
  ...trainCharts,
  ...queueCharts,
  ...linkCharts,
  ...boxCharts,
  ...operateCharts,
  ...fleetCharts,
];
