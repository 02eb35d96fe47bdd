import type { JSX } from "preact";
import { roomText } from "../../../machines/box/texts.ts";
import { type BoxView, hasEnded, type UnitState, type UnitView } from "../../../machines/box/views.ts";
import type { MemberView, TeamView } from "../../../machines/link/views.ts";
import { run, useQuery, useStream } from "../../net/commands.ts";
import { StatusLabel, type Tone } from "../../ui/status.tsx";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";
import { moment } from "../moment.ts";
import { Entry, Fold, Meter, Rows } from "../parts.tsx";

const tones: Partial<Record<UnitState, Tone>> = {
  sent: "paused",
  queued: "paused",
  paused: "paused",
  asking: "attention",
  unpushed: "attention",
  done: "good",
  stopped: "ended",
  failed: "bad",
  refused: "bad",
};

export function BoxRoom({ box }: { box: BoxView }): JSX.Element {
  return (
    <span class="box-room muted small">
      {!box.fault && !box.paused && <Meter share={1 - box.free / box.slots} />}
      {roomText(box)}
    </span>
  );
}

export function DispatchButton({ team, member }: { team: TeamView; member: MemberView }): JSX.Element {
  async function dispatch({ request = "", repo = team.folder, ...more }: Values): Promise<void> {
    const { label } = await run("link.dispatch", { ...more, request, repo, device: member.device });
    toast(`Sent ${label} to ${member.name}`);
  }
  return (
    <FormButton text="Dispatch" title={`Send work to ${member.name}`} verb="Send" onSubmit={dispatch}>
      <Field required name="request" type="lines" label="The work" />
      <Field name="commit" label="From the pushed commit or branch" hint="HEAD" />
      <Field name="folder" label="Where its main starts" hint="A folder in the repository" />
      <Field name="label" label="Label" hint="By default, its first words" />
      <Field name="repo" label="Repository on this computer" initial={team.folder} />
    </FormButton>
  );
}

function Report({ unit }: { unit: UnitView }): JSX.Element {
  const { data } = useQuery("link.units", { unit: unit.id }, unit.state);
  return <p class="letter words">{data && (data[0]?.report || "It has sent this computer none.")}</p>;
}

function unitEntry(unit: UnitView): JSX.Element {
  const { id, label, box, controller, state, branch, head, reason, since } = unit;
  const result = head && `${branch} at ${head.slice(0, 10)}`;
  const facts = [`on ${box.name} for ${controller.name}`, moment(since), result, reason];
  return (
    <Entry
      key={id}
      title={<strong>{label}</strong>}
      detail={
        <>
          {facts.filter(Boolean).join(" · ")}
          {hasEnded(state) && state !== "refused" && (
            <Fold title="Report">
              <Report unit={unit} />
            </Fold>
          )}
        </>
      }
    >
      <StatusLabel tone={tones[state] ?? "busy"} word={state} />
      {!hasEnded(state) && (
        <FormButton
          danger
          text="Stop"
          title={`Stop ${label}`}
          verb="Stop unit"
          onSubmit={() => run("link.stop", { unit: id })}
        >
          <p>Its main and subagents end. What it committed is pushed, and the rest stays on {box.name}.</p>
        </FormButton>
      )}
    </Entry>
  );
}

export function Units({ team }: { team: string }): JSX.Element | null {
  const units = useStream("link.units.watch", {}).data?.filter((unit) => unit.team === team) ?? [];
  if (units.length === 0) return null;
  return (
    <>
      <h3 class="units-title">Units</h3>
      <Rows items={units} atOnce={12}>
        {unitEntry}
      </Rows>
    </>
  );
}
