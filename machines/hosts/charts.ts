import type { AnyChart } from "../chart.ts";
import { closingChart } from "./closing.ts";
import { guestChart } from "./guest.ts";
import { openingChart } from "./opening.ts";

export const hostsCharts: readonly AnyChart[] = [openingChart, closingChart, guestChart];
