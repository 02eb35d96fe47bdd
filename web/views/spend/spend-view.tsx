import "./spend.css";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { dayOf, dollars, grouped } from "../../../machines/spend/amounts.ts";
import type { CostGrouping } from "../../../machines/spend/ledger.ts";
import { counted } from "../../../machines/words.ts";
import { act, useQuery } from "../../net/commands.ts";
import { useActors } from "../../net/net-store.ts";
import { shownName, useWorkspaces } from "../../net/workspace-names.ts";
import { useTick } from "../../ui/age.tsx";
import { Button, Choice } from "../../ui/button.tsx";
import { Page, Problem, Section } from "../../ui/layout.tsx";
import { Entry, Figures, Meter, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";
import { Budgets } from "./budgets.tsx";
import { CostChart } from "./cost-chart.tsx";
import { Load } from "./load.tsx";

const days = 30;
const since = `${days}d`;

const groupings = [
  ["agent", "Agent"],
  ["task", "Task"],
  ["tab", "Tab"],
  ["workspace", "Workspace"],
  ["model", "Model"],
] as const;

function PauseSwitch(): JSX.Element {
  const paused = [...useActors().values()].some(({ chart, states }) => chart === "pause" && states.includes("paused"));
  return (
    <Button primary={paused} icon={paused ? "play" : "pause"} onClick={() => act(paused ? "resume" : "pause", {})}>
      {paused ? "Resume the net" : "Pause the net"}
    </Button>
  );
}

export default function SpendView(): JSX.Element {
  const [by, setBy] = useState<CostGrouping>("agent");
  // Spend is booked at each turn, which is no step of any chart, and neither is midnight.
  const version = useVersion("any", 2000) + useTick();
  const daily = useQuery("cost", { by: "day", since }, version);
  const { data: split } = useQuery("cost", { by, since }, version);
  useWorkspaces(by === "workspace" && split ? split.rows.map(({ label }) => label) : []);
  const measure = split?.total.cost ? "cost" : "tokens";
  const today = daily.data?.rows.find(({ key }) => key === dayOf(Date.now()));
  return (
    <Page title="Spend and load" actions={<PauseSwitch />}>
      <Problem>{daily.error}</Problem>
      <div class="card stack">
        <Figures
          figures={[
            ["Today", dollars(today?.cost ?? 0)],
            [`${days} days`, dollars(daily.data?.total.cost ?? 0)],
            ["Tokens", grouped(daily.data?.total.tokens ?? 0)],
          ]}
        />
        <CostChart rows={daily.data?.rows ?? []} days={days} />
      </div>
      <Section title="Spent by" actions={<Choice label="Spent by" value={by} options={groupings} onChange={setBy} />}>
        {split && (
          <Rows items={split.rows} atOnce={4} none="No model has been called yet.">
            {(row) => (
              <Entry
                key={row.key}
                title={by === "workspace" ? shownName(row.label) : row.label}
                detail={`${grouped(row.tokens)} tokens · ${counted(row.calls, "call")}`}
              >
                <div class="share">
                  <Meter share={row[measure] / split.total[measure]} />
                  <span>{dollars(row.cost)}</span>
                </div>
              </Entry>
            )}
          </Rows>
        )}
      </Section>
      <Load />
      <Budgets version={version} />
    </Page>
  );
}
