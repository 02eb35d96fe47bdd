import type { JSX } from "preact";
import type { BudgetView } from "../../../machines/spend/budget.ts";
import { spentWords } from "../../../machines/spend/budget.ts";
import { run, useQuery } from "../../net/commands.ts";
import { Problem, Section } from "../../ui/layout.tsx";
import { Badge } from "../../ui/status.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";
import { Entry, Meter, Rows } from "../parts.tsx";

const tones = { within: "busy", warned: "attention", exhausted: "bad", waived: "ended" } as const;

const scopes = [
  ["launched", "Agents that the net starts"],
  ["net", "All agents"],
  ["workspace", "A workspace"],
  ["tab", "A tab"],
  ["agent", "An agent and its subagents"],
] as const;

const periods = [
  ["", "Each day"],
  ["total", "All time"],
] as const;

const standingOf = ({ spent, ceiling, per }: BudgetView): string =>
  `${spentWords(ceiling, spent)} ${per === "day" ? "today" : "in all"}`;

export function Budgets({ version }: { version: number }): JSX.Element {
  const { data = [], error, reload } = useQuery("budget", {}, version);
  const set = ({ scope, who, usd, tokens, period }: Values): Promise<void> =>
    run("budget.set", {
      scope: scope as BudgetView["scope"],
      who,
      usd: usd ? Number(usd) : undefined,
      tokens: tokens ? Number(tokens) : undefined,
      total: period === "total",
    }).then(reload);
  const budgetOf = (budget: BudgetView): JSX.Element => (
    <Entry key={budget.id} title={budget.label} detail={standingOf(budget)}>
      {budget.state !== "within" && <Badge tone={tones[budget.state]}>{budget.state}</Badge>}
      <div class="share">
        <Meter share={budget.used} tone={tones[budget.state]} />
        <span>{Math.round(budget.used * 100)}%</span>
      </div>
      <FormButton
        quiet
        danger
        icon="trash"
        title={`Remove the budget of ${budget.label}`}
        verb="Remove"
        onSubmit={() => run("budget.remove", { scope: budget.scope, who: budget.target ?? undefined }).then(reload)}
      >
        <p>
          {budget.scope === "launched"
            ? "The ceiling in config.json then holds again."
            : "It then no longer warns or pauses anybody."}
        </p>
      </FormButton>
    </Entry>
  );
  const add = (
    <FormButton text="Set" icon="plus" title="Set a budget" verb="Set budget" onSubmit={set}>
      <p class="muted">It warns, then pauses its agents between two turns and asks you.</p>
      <Field name="scope" label="For" options={scopes} />
      <Field name="who" label="Which: the workspace's folder, or an agent's name" />
      <Field name="usd" label="Dollars" />
      <Field name="tokens" label="Tokens" />
      <Field name="period" label="Over" options={periods} />
    </FormButton>
  );
  return (
    <Section title="Budgets" actions={add}>
      <Problem>{error}</Problem>
      <Rows items={data} none="No budget is set.">
        {budgetOf}
      </Rows>
    </Section>
  );
}
