import type { Holds } from "../../actors/fleet/holds.ts";
import type { Budgets } from "../../actors/spend/budgets.ts";
import type { Limits } from "../../actors/spend/limits.ts";
import type { Spend } from "../../actors/spend/spend.ts";
import type { Stalls } from "../../actors/stall/stalls.ts";
import type { Outfit } from "./outfit.ts";

/** What the end of an agent's turn concerns. */
export interface FleetServices {
  spend: Spend;
  budgets: Budgets;
  holds: Holds;
  limits: Limits;
  stalls: Stalls;
  outfit: Outfit;
}
