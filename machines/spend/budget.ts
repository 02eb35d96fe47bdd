import { type Amounts, dollars, grouped } from "./amounts.ts";
import { type Booking, type Spender, worksFor } from "./ledger.ts";

export interface BudgetScope {
  scope: "launched" | "net" | "workspace" | "tab" | "agent";
  /** The workspace, the tab or the agent's id. */
  target: string | null;
}

const measures = ["cost", "tokens", "unpricedTokens"] as const;
export type Ceiling = Partial<Record<(typeof measures)[number], number>>;

export interface Budget extends BudgetScope {
  /** In words: whom it covers. */
  label: string;
  per: "day" | "total";
  ceiling: Ceiling;
  /** A tab gets a new id when a pop or a restore makes it anew, and a host may give the old one to another. */
  formerTabs?: { tab: string; lastDay: string }[];
}

export interface BudgetView extends Budget {
  /** Its actor, once it has warned. */
  id: string;
  spent: Amounts;
  /** 1 is the whole ceiling. */
  used: number;
  /** How many ceilings the boss has allowed in this period. */
  allowance: number;
  state: "within" | "warned" | "exhausted" | "waived";
}

export const launchedLabel = "the agents that the net starts";

export const budgetId = ({ scope, target }: BudgetScope): string => `budget:${scope}${target ? `:${target}` : ""}`;

/** An agent's budget covers its subagents too. */
export function covers({ scope, target }: BudgetScope, spender: Spender): boolean {
  if (scope === "agent") return worksFor(spender, target ?? "");
  return scope === "net" || (scope === "launched" ? spender.launched : spender[scope] === target);
}

export const counts = (budget: Budget, booking: Booking): boolean =>
  covers(budget, booking) ||
  (budget.formerTabs ?? []).some(({ tab, lastDay }) => tab === booking.tab && booking.day <= lastDay);

export const usedOf = (ceiling: Ceiling, spent: Amounts): number =>
  Math.max(...measures.map((measure) => spent[measure] / (ceiling[measure] ?? Number.POSITIVE_INFINITY)));

export function spentWords({ cost, tokens, unpricedTokens }: Ceiling, spent: Amounts): string {
  return [
    cost && `${dollars(spent.cost)} of ${dollars(cost)}`,
    tokens && `${grouped(spent.tokens)} of ${grouped(tokens)} tokens`,
    unpricedTokens &&
      (spent.unpricedTokens > 0 || !cost) &&
      `${grouped(spent.unpricedTokens)} of ${grouped(unpricedTokens)} unpriced tokens`,
  ]
    .filter(Boolean)
    .join(", ");
}
