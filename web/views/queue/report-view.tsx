import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Decision, ReportedCar, ReportedItem } from "../../../machines/auto/report.ts";
import { dollars } from "../../../machines/spend/amounts.ts";
import { useQuery } from "../../net/commands.ts";
import { gistOf } from "../../net/gist.ts";
import { shownName, useWorkspaces } from "../../net/workspace-names.ts";
import { go } from "../../shell/route.ts";
import { Button, Choice } from "../../ui/button.tsx";
import { Page, Problem, Section } from "../../ui/layout.tsx";
import { StatusMark, type Tone } from "../../ui/status.tsx";
import { moment } from "../moment.ts";
import { Entry, Figures, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";
import { AutoSwitch } from "./auto-switch.tsx";

const spans = [
  ["", "Last absence"],
  ["8h", "8 hours"],
  ["7d", "7 days"],
] as const;

function entryOf(thing: ReportedCar | ReportedItem | Decision, tone: Tone): JSX.Element {
  const [name, words, detail] =
    "branch" in thing
      ? [thing.branch, "", [shownName(thing.workspace), thing.reason].filter(Boolean).join(" · ")]
      : [thing.name, `: ${gistOf(thing, 300)}`, "answer" in thing && `${thing.answer} · by: ${thing.basis}`];
  const title = (
    <>
      <strong>{name}</strong>
      {words}
    </>
  );
  return (
    <Entry key={`${thing.at}${name}${words}`} lead={<StatusMark tone={tone} />} title={title} detail={detail}>
      <time class="age">{moment(thing.at)}</time>
      {tone === "attention" && "id" in thing && <Button onClick={() => go("queue", thing.id)}>Answer</Button>}
    </Entry>
  );
}

export default function ReportView(): JSX.Element {
  const [span, setSpan] = useState<(typeof spans)[number][0]>("");
  const { data, error } = useQuery("report", span ? { since: span } : {}, useVersion(["item", "auto", "car"], 500));
  useWorkspaces([...(data?.dropped ?? []), ...(data?.landed ?? [])].map(({ workspace }) => workspace));
  const parts = data
    ? ([
        ["Waits for you", data.parked, "attention"],
        ["Dropped", data.dropped, "bad"],
        ["Refused", data.refused, "paused"],
        ["Decided", data.decided, "leading"],
        ["Landed", data.landed, "good"],
      ] as const)
    : [];
  return (
    <Page title="While you were away" actions={<AutoSwitch />}>
      <div class="inline">
        <Choice label="Since" value={span} options={spans} onChange={setSpan} />
        {data && <span class="muted">since {moment(data.since)}</span>}
      </div>
      <Problem>{error}</Problem>
      {data && (
        <Figures
          figures={[...parts.map(([title, { length }]) => [title, length] as const), ["Cost", dollars(data.cost)]]}
        />
      )}
      {parts
        .filter(([, things]) => things.length > 0)
        .map(([title, things, tone]) => (
          <Section key={title} title={title}>
            <Rows<ReportedCar | ReportedItem> items={things}>{(thing) => entryOf(thing, tone)}</Rows>
          </Section>
        ))}
    </Page>
  );
}
