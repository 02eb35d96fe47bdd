import type { JSX } from "preact";
import type { ProcessRow } from "../../../src/protocol/commands/procs.ts";
import { run, useQuery } from "../../net/commands.ts";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { Problem, Section } from "../../ui/layout.tsx";
import { Badge, StatusMark } from "../../ui/status.tsx";
import { FormButton } from "../forms.tsx";
import { Entry, Fold, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";

function Processes(): JSX.Element {
  const { data, error, reload } = useQuery("procs", {});
  const processOf = ({ pid, ownerName, state, command, cpu, memory, startedAt }: ProcessRow): JSX.Element => (
    <Entry
      key={pid}
      title={<div class="mono clip">{command}</div>}
      detail={`${ownerName} · pid ${pid} · ${Math.round(cpu)}% CPU · ${Math.round(memory / 2 ** 20)} MB`}
    >
      <Badge tone={state === "orphan" ? "bad" : undefined}>{state}</Badge>
      <Age since={startedAt} />
      {state !== "agent" && (
        <FormButton
          quiet
          danger
          icon="stop"
          title={`End process ${pid}`}
          verb="End it"
          onSubmit={() => run("procs.reap", { who: String(pid) }).then(reload)}
        >
          <pre class="quoted">{command}</pre>
        </FormButton>
      )}
    </Entry>
  );
  return (
    <div class="section">
      <Problem>{error}</Problem>
      {data && (
        <Rows items={data.toSorted((a, b) => b.cpu - a.cpu)} none="Agents have nothing running.">
          {processOf}
        </Rows>
      )}
      <div>
        <Button onClick={reload}>Look again</Button>
      </div>
    </div>
  );
}

/** What runs on this computer, and what waits for its turn. */
export function Load(): JSX.Element {
  const { data, error } = useQuery("slots", {}, useVersion(["slot"]));
  const held = data?.slots.filter(({ state }) => state === "holding").length ?? 0;
  const standing = data && (
    <span class="muted">
      {held} of {data.max} in use · {data.slots.length - held} waiting
    </span>
  );
  return (
    <Section title="Slots" actions={standing}>
      <Problem>{error}</Problem>
      <Rows items={data?.slots ?? []} none="No heavy command runs or waits.">
        {({ id, label, by, state, since }) => (
          <Entry
            key={id}
            lead={<StatusMark tone={state === "holding" ? "busy" : "paused"} />}
            title={<span class="mono">{label}</span>}
            detail={by}
          >
            <Badge tone={state === "holding" ? "busy" : undefined}>{state === "holding" ? "running" : state}</Badge>
            <Age since={since} />
          </Entry>
        )}
      </Rows>
      <Fold title="Processes">
        <Processes />
      </Fold>
    </Section>
  );
}
