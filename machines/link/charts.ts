import type { AnyChart } from "../chart.ts";
import { confirmChart } from "./confirm.ts";
import { inviteChart } from "./invite.ts";
import { teamChart } from "./team.ts";
import { teammateChart } from "./teammate.ts";

export const linkCharts: readonly AnyChart[] = [teamChart, inviteChart, teammateChart, confirmChart];
