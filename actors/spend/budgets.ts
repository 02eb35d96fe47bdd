import { Refusal } from "../../machines/refusal.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import { type Amounts, dayOf, nextMidnight, sum } from "../../machines/spend/amounts.ts";
import {
  type Budget,
  type BudgetScope,
  type BudgetView,
  budgetId,
  counts,
  covers,
  launchedLabel,
  spentWords,
  usedOf,
} from "../../machines/spend/budget.ts";
import { budgetChart } from "../../machines/spend/budget-chart.ts";
import type { Charge, Spender } from "../../machines/spend/ledger.ts";
import type { Core, Subject } from "../core.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Ledger } from "./ledger.ts";

export interface BudgetSettings {
  dailyUsd: number | null;
  dailyUnpricedTokens: number | null;
  warnAt: number;
}

/** Tells the boss, and asks nothing. */
export interface Warnings {
  raise(key: string, text: string): void;
  withdraw(key: string): void;
}

interface Tally {
  /** The period and ceiling that it counts for. */
  terms: string;
  spent: Amounts;
  /** Its actor, once it has warned. */
  alarm: string | null;
}

const mostBudgets = 200;
const formerTabsKept = 100;
const states = ["warned", "exhausted", "waived"] as const;

export class Budgets implements Subject {
  readonly #core: Core;
  readonly #ledger: Ledger;
  readonly #settings: BudgetSettings;
  readonly #set: Collection<Budget>;
  readonly #tallies: Collection<Tally>;

  constructor(core: Core, ledger: Ledger, settings: BudgetSettings, warnings: Warnings) {
    const { runtime } = core;
    this.#core = core;
    this.#ledger = ledger;
    this.#settings = settings;
    this.#set = runtime.collection("budget");
    this.#tallies = runtime.collection("budget-tally");
    runtime.onStep(budgetChart, ({ before, actor: { id, active, context } }) => {
      if (!active.has("open.warned")) warnings.withdraw(id);
      else if (!before) warnings.raise(id, `The budget of ${context.label} is nearly used up: ${context.words}.`);
    });
    runtime.onStep(sessionChart, ({ before, actor }) => {
      const wasAbsent = before?.active.has("connection.gone.stashed") || before?.active.has("connection.gone.died");
      if (before && wasAbsent && !actor.ended) this.#followTab(before.context.tab, actor.context.tab);
    });
  }

  /** config.json may have changed. */
  start(): void {
    const { runtime } = this.#core;
    runtime.transaction.insist(() => {
      const ids = this.#all().map((budget) => this.#review(budget, this.#tallyOf(budget)).alarm);
      for (const { id } of runtime.actors.living(budgetChart)) if (!ids.includes(id)) this.#close(id);
    });
  }

  views(): BudgetView[] {
    return this.#all().map((budget) => this.#viewOf(budget));
  }

  set(wanted: Budget): BudgetView {
    const earlier = this.#set.get(budgetId(wanted));
    const budget = { ...wanted, ...(earlier?.formerTabs && { formerTabs: earlier.formerTabs }) };
    if (!earlier && this.#set.count("") >= mostBudgets) {
      throw new Refusal("too-many-budgets", `${mostBudgets} budgets are set. Remove one with: sb budget remove`);
    }
    this.#forgetTally(budget);
    this.#set.put(budgetId(budget), budget);
    const inForce = this.#inForce(budget);
    this.#review(inForce, this.#tallyOf(inForce));
    return this.#viewOf(inForce);
  }

  remove(scope: BudgetScope): void {
    const id = budgetId(scope);
    if (!this.#set.get(id)) {
      const remedy =
        scope.scope === "launched" ? "The standing ceiling is budget.dailyUsd in config.json." : "See: sb budget";
      throw new Refusal("unknown-budget", `no such budget was set. ${remedy}`);
    }
    this.#set.delete(id);
    this.#forgetTally(scope);
    for (const standing of this.#all()) if (budgetId(standing) === id) this.#review(standing, this.#tallyOf(standing));
  }

  /** Call before the ledger has these charges. */
  charge(spender: Spender, charges: readonly Charge[]): void {
    const { runtime, mail } = this.#core;
    const today = dayOf(runtime.clock.now());
    for (const budget of this.#all().filter((each) => covers(each, spender))) {
      const tally = this.#tallyOf(budget);
      const counted = charges.filter(({ at }) => budget.per === "total" || dayOf(at) === today);
      const { alarm, spent } = this.#review(budget, { ...tally, spent: sum([tally.spent, ...counted]) });
      if (!alarm || tally.alarm || !runtime.actors.get(alarm)?.active.has("open.warned")) continue;
      // To whoever plans: a subagent cannot choose to do less.
      const text = `The budget of ${budget.label} is nearly used up: ${spentWords(budget.ceiling, spent)}. At its end, work waits for the boss.`;
      mail.notify(spender.parent ?? spender.agent, text);
    }
  }

  /** A session is back in another tab. If the old one is empty and the new one was, they are the same tab to the boss. */
  #followTab(from: string, to: string): void {
    const { runtime } = this.#core;
    const [budget, taken] = [from, to].map((target) => this.#set.get(budgetId({ scope: "tab", target })));
    const sessionsIn = (tab: string): number => runtime.actors.living(sessionChart, groupOf.tab(tab)).length;
    if (!budget || taken || sessionsIn(from) > 0 || sessionsIn(to) > 1) return;
    const formerTabs = [...(budget.formerTabs ?? []), { tab: from, lastDay: dayOf(runtime.clock.now()) }];
    const moved = { ...budget, target: to, formerTabs: formerTabs.slice(-formerTabsKept) };
    // Its tally and its actor go along, and with them what the boss has answered.
    const tally = this.#tallies.get(budgetId(budget));
    for (const records of [this.#set, this.#tallies]) records.delete(budgetId(budget));
    this.#set.put(budgetId(moved), moved);
    if (tally) this.#tallies.put(budgetId(moved), tally);
    if (tally?.alarm) runtime.tell(budgetChart, tally.alarm, { type: "moved", target: to });
  }

  #all(): Budget[] {
    const set = this.#set.list().map((budget) => this.#inForce(budget));
    const { dailyUsd: cost, dailyUnpricedTokens: unpricedTokens } = this.#settings;
    if ((!cost && !unpricedTokens) || set.some(({ scope }) => scope === "launched")) return set;
    const ceiling = { ...(cost && { cost }), ...(unpricedTokens && { unpricedTokens }) };
    return [{ scope: "launched", target: null, label: launchedLabel, per: "day", ceiling }, ...set];
  }

  /** Dollars put no bound on a model without a price, so the standing one on its tokens stays. */
  #inForce(budget: Budget): Budget {
    const { scope, per, ceiling } = budget;
    const unpricedTokens = this.#settings.dailyUnpricedTokens;
    if (scope !== "launched" || per !== "day" || ceiling.tokens || !unpricedTokens) return budget;
    return { ...budget, ceiling: { ...ceiling, unpricedTokens } };
  }

  #tallyOf(budget: Budget): Tally {
    const now = this.#core.runtime.clock.now();
    const terms = JSON.stringify([budget.per === "day" && dayOf(now), budget.ceiling]);
    const stored = this.#tallies.get(budgetId(budget));
    if (stored?.terms === terms) return stored;
    const bookings = this.#ledger.since(budget.per === "day" ? new Date(now).setHours(0, 0, 0, 0) : 0);
    return { terms, spent: sum(bookings.filter((booking) => counts(budget, booking))), alarm: null };
  }

  #review(budget: Budget, tally: Tally): Tally {
    const { runtime } = this.#core;
    const { scope, target, label, per, ceiling } = budget;
    const news = { used: usedOf(ceiling, tally.spent), words: spentWords(ceiling, tally.spent) };
    let { alarm } = tally;
    // Yesterday's, if the computer slept through midnight.
    if (!alarm) this.#forgetTally(budget);
    if (!alarm && news.used >= this.#settings.warnAt) {
      const now = runtime.clock.now();
      const endsInMs = per === "day" ? nextMidnight(now) - now : null;
      alarm = runtime.create(budgetChart, newId("budget"), { scope, target, label, endsInMs, ...news }).id;
    }
    if (alarm) runtime.tell(budgetChart, alarm, { type: "spent", ...news });
    this.#tallies.put(budgetId(budget), { ...tally, alarm });
    return { ...tally, alarm };
  }

  #forgetTally(scope: BudgetScope): void {
    const alarm = this.#tallies.get(budgetId(scope))?.alarm;
    if (alarm) this.#close(alarm);
    this.#tallies.delete(budgetId(scope));
  }

  #close(alarm: string): void {
    this.#core.runtime.tell(budgetChart, alarm, { type: "changed" });
  }

  #viewOf(budget: Budget): BudgetView {
    const { spent, alarm } = this.#tallyOf(budget);
    const actor = this.#core.runtime.actors.of(budgetChart, alarm);
    return {
      ...budget,
      id: alarm ?? budgetId(budget),
      spent,
      used: usedOf(budget.ceiling, spent),
      allowance: actor?.context.allowance ?? 1,
      state: states.find((state) => actor?.active.has(`open.${state}`)) ?? "within",
    };
  }
}
