import type { Holds } from "../../actors/fleet/holds.ts";
import type { Budgets } from "../../actors/spend/budgets.ts";
import type { Limits } from "../../actors/spend/limits.ts";
import type { Spend } from "../../actors/spend/spend.ts";
import type { Stalls } from "../../actors/stall/stalls.ts";

/** What the end of an agent's turn concerns. */
export interface FleetServices {
  spend: Spend;
  budgets: Budgets;
  holds: Holds;
  limits: Limits;
  stalls: Stalls;
  /** Tells an agent its ports and its project's heavy commands, if they have changed. */
  outfit(agent: string): void;
}
