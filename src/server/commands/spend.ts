import { resolve } from "node:path";
import type { Core } from "../../../actors/core.ts";
import { isClaude, isWorking } from "../../../actors/fleet/workforce.ts";
import type { Absentee, Absentees } from "../../../actors/hosts/absentees.ts";
import { findActor } from "../../../actors/presence/directory.ts";
import type { Actor } from "../../../actors/runtime/actor.ts";
import { groupOf } from "../../../actors/runtime/registry.ts";
import { until } from "../../../actors/runtime/until.ts";
import { Refusal } from "../../../machines/refusal.ts";
import { type Amounts, dollars, grouped } from "../../../machines/spend/amounts.ts";
import { type BudgetScope, type BudgetView, launchedLabel, spentWords } from "../../../machines/spend/budget.ts";
import type { CostReport } from "../../../machines/spend/ledger.ts";
import { readMoment } from "../../auto/read-moment.ts";
import type { FleetServices } from "../../fleet/services.ts";
import { ownWorkspace } from "../../hosts/own-workspace.ts";
import type { spendCommands } from "../../protocol/commands/spend.ts";
import { expandHome } from "../../protocol/paths.ts";
import { chargeIn } from "../../spend/read-charges.ts";
import type { Caller, Handlers } from "../handler.ts";
import { table } from "../words.ts";
import { callingAgent } from "./agent.ts";

function costText({ by, since, rows, total }: CostReport): string {
  if (rows.length === 0) return "Nothing was spent.";
  const cells = (label: string, { cost, tokens, input, output, cacheRead, cacheWrite }: Amounts): string[] => [
    label,
    dollars(cost),
    ...[tokens, input, output, cacheRead, cacheWrite].map(grouped),
  ];
  return [
    table([
      [by.toUpperCase(), "COST", "TOKENS", "INPUT", "OUTPUT", "CACHE READ", "CACHE WRITE"],
      ...rows.map((row) => cells(row.label, row)),
      cells("Total", total),
    ]),
    ...(since > 0 ? [`Since ${new Date(since).toString().slice(4, 21)}.`] : []),
    ...(total.unpricedTokens > 0 ? [`${grouped(total.unpricedTokens)} of the tokens have no price.`] : []),
  ].join("\n");
}

type NamedScope = Pick<BudgetScope, "scope"> & { who?: string | undefined };

const labelOf = ({ scope, who = "" }: NamedScope): string => (scope === "tab" ? `the tab of ${who}` : who);

const withNote = (label: string, note: string | null): string => (note ? `${label} (${note})` : label);

/** Why a budget covers nobody now. A pop or a restore brings back what is stashed or lost. */
type Absence = "stashed" | "lost" | "gone" | null;

function budgetText(views: readonly BudgetView[], absenceOf: (view: BudgetScope) => Absence): string {
  const rows = views.map(({ scope, target, label, per, ceiling, spent, state, allowance }) => [
    withNote(label, absenceOf({ scope, target })),
    per,
    spentWords(ceiling, spent),
    allowance > 1 ? `${state}; ${Math.round(allowance * 100)}% allowed` : state,
  ]);
  const remedy = views.some(({ state }) => state === "exhausted")
    ? "\nAnswer in sb queue, or raise it with sb budget set."
    : "";
  return rows.length > 0 ? table([["BUDGET OF", "PER", "SPENT", "STATE"], ...rows]) + remedy : "There is no budget.";
}

/** pi sets this variable for its shell alone. A run that one of its tools starts is that tool's to report as usage. */
const shellOwner = ({ actor, env }: Caller): Actor | null =>
  actor && (env.PI_SESSION_ID || isClaude(actor)) ? actor : null;

export function spendHandlers(
  { runtime }: Core,
  fleet: FleetServices,
  absentees: Absentees,
): Handlers<typeof spendCommands> {
  const { actors, clock } = runtime;
  const { spend, budgets, holds, limits, stalls } = fleet;

  function absenceOf({ scope, target }: BudgetScope): Absence {
    if (!target || scope === "workspace") return null;
    if (scope === "tab" ? actors.groupSize(groupOf.tab(target)) > 0 : actors.get(target)?.ended === false) return null;
    const isCovered = ({ session }: Absentee): boolean => target === (scope === "tab" ? session.about.tab : session.id);
    if (absentees.stashed().some(isCovered)) return "stashed";
    return Object.values(absentees.lost()).flat().some(isCovered) ? "lost" : "gone";
  }

  function sinceOf(since: string | number): number {
    if (typeof since === "number") return since;
    if (since === "all") return 0;
    return since === "today" ? new Date(clock.now()).setHours(0, 0, 0, 0) : readMoment(since, clock.now(), "past");
  }

  function workspaceOf(who: string | undefined, caller: Caller): string {
    const { workspace, cwd } = caller;
    if (!who && workspace) return ownWorkspace(caller);
    const known = [
      workspace,
      ...actors.all().map(({ about }) => about.workspace),
      ...budgets.views().map(({ target }) => target),
    ];
    const found = who && [who, resolve(cwd ?? "/", expandHome(who))].find((name) => known.includes(name));
    if (!found)
      throw new Refusal("unknown-workspace", "no such workspace is in the net. Run this inside it, and name none.");
    return found;
  }

  function scopeOf({ scope, who }: NamedScope, caller: Caller): BudgetScope & { label: string } {
    if (scope === "workspace") {
      const target = workspaceOf(who, caller);
      return { scope, target, label: `the workspace ${target}` };
    }
    if (scope === "launched" || scope === "net") {
      if (who) throw new Refusal("usage", `the scope ${scope} takes no name.`);
      return { scope, target: null, label: scope === "net" ? "the whole net" : launchedLabel };
    }
    const { id, about } = (who ? findActor(actors, who, caller.actor) : caller.actor) ?? {};
    if (!id || !about?.position) throw new Refusal("usage", `name an agent: sb budget set ${scope} <who>`);
    const label = labelOf({ scope, who: about.name });
    if (scope === "agent") return { scope, target: id, label };
    if (!about.tab) throw new Refusal("no-tab", `${about.name} is in no tab.`);
    return { scope, target: about.tab, label };
  }

  const pausing = (paused: boolean, words: string): Handlers<typeof spendCommands>["pause"] => ({
    run() {
      holds.setPaused(paused);
      return { paused };
    },
    text: () => words,
  });

  return {
    cost: {
      run: ({ input: { by, since, agent }, caller }) =>
        spend.report({ by, since: sinceOf(since), agent: agent && findActor(actors, agent, caller.actor).id }),
      text: costText,
    },
    budget: { run: () => budgets.views(), text: (views) => budgetText(views, absenceOf) },
    "budget.set": {
      run({ input: { usd, tokens, total, ...scope }, caller }) {
        const ceiling = { ...(usd && { cost: usd }), ...(tokens && { tokens }) };
        return budgets.set({ ...scopeOf(scope, caller), per: total ? "total" : "day", ceiling });
      },
      text: (view) => budgetText([view], absenceOf),
    },
    "budget.remove": {
      run({ input, caller }) {
        // Its agent may be forgotten by now, or have left its name to another.
        const leftOver = budgets
          .views()
          .find((view) => view.scope === input.scope && view.label === labelOf(input) && absenceOf(view));
        budgets.remove(leftOver ?? scopeOf(input, caller));
        return null;
      },
      text: () => budgetText(budgets.views(), absenceOf),
    },
    pause: pausing(true, "Paused. What runs now finishes, and nothing more starts until: sb resume"),
    resume: pausing(false, "Resumed."),
    "agent.turn": {
      async run({ input: { answered, limit }, caller }) {
        const agent = callingAgent(caller);
        if (limit && !isWorking(agent))
          throw new Refusal("not-working", "only a run that is under way can wait for a limit.");
        stalls.progressed(agent.id);
        if (limit) limits.hit(agent, limit);
        else if (answered) limits.answered(agent.id);
        await spend.readFrom(agent);
        await runtime.transaction.committed();
        holds.refresh(agent.id);
        fleet.outfit.update(agent.id);
        return null;
      },
    },
    "oneShot.report": {
      async run({ input: { program, transcript, since, isNew, unsaved }, caller }) {
        const agent = shellOwner(caller);
        if (!agent) return { held: null };
        if (transcript && since && transcript !== agent.about.transcript) {
          if (isNew) spend.begun(transcript, since);
          else spend.forked(transcript, since);
        }
        if (transcript) await spend.readFor(agent, transcript, program);
        else if (unsaved) await spend.bookFor(agent, unsaved.run, unsaved.skipped, unsaved.lines.map(chargeIn));
        // The call that started the run is in a turn that has not ended yet.
        await spend.readFrom(agent);
        return { held: holds.reasonFor(agent.id) };
      },
    },
    "oneShot.wait": {
      async run({ caller: { actor }, signal }) {
        await until(runtime, () => !actor || !holds.of(actor.id), signal);
        return null;
      },
    },
    "agent.pulse": {
      async run({ input, caller }) {
        await stalls.heard(callingAgent(caller).id, input);
        return null;
      },
    },
  };
}
