import type { JSX } from "preact";
import { oneLine } from "../../../machines/one-line.ts";
import { short } from "../../../machines/train/texts.ts";
import type { CarView, LineView } from "../../../machines/train/views.ts";
import { counted } from "../../../machines/words.ts";
import { act, run, useQuery } from "../../net/commands.ts";
import { shownName, useWorkspaces } from "../../net/workspace-names.ts";
import { go, hrefOf } from "../../shell/route.ts";
import type { ViewProps } from "../../shell/view.ts";
import { ActorLink } from "../../ui/actor-link.tsx";
import { Age } from "../../ui/age.tsx";
import { Button } from "../../ui/button.tsx";
import { Empty, Page, Problem, Scroll, Section } from "../../ui/layout.tsx";
import { Badge, StatusMark } from "../../ui/status.tsx";
import { toast } from "../../ui/toast.tsx";
import { Field, FormButton, type Values } from "../forms.tsx";
import { Entry, Rows } from "../parts.tsx";
import { useVersion } from "../use-version.ts";
import { useCheckLog } from "./check-log.tsx";
import { carTones, trainCharts } from "./looks.ts";
import { TrainCard } from "./train-card.tsx";

const isUndecided = ({ state }: CarView): boolean => state === "waiting" || state === "riding";

function carOf(car: CarView): JSX.Element {
  const { id, repository: repo, branch, head, state, reason, note, held, author, since } = car;
  const title = (
    <>
      <strong>{branch}</strong> <span class="mono muted">{short(head)}</span>
    </>
  );
  return (
    <Entry
      key={id}
      lead={<StatusMark tone={held ? "paused" : carTones[state]} />}
      title={title}
      // Why its train waits is on the train's card, once.
      detail={state === "riding" ? note : (reason ?? note)}
    >
      {author && <ActorLink id={author} />}
      <Badge tone={carTones[state]}>{held ? "held" : state}</Badge>
      <Age since={since} />
      {state === "waiting" && (
        <Button
          quiet
          icon={held ? "play" : "pause"}
          label={`${held ? "Release" : "Hold"} ${branch}`}
          onClick={() => act(held ? "train.release" : "train.hold", { repo, branch })}
        />
      )}
      {isUndecided(car) && (
        <Button
          quiet
          icon="close"
          label={`Withdraw ${branch}`}
          onClick={() => act("train.withdraw", { repo, branch })}
        />
      )}
    </Entry>
  );
}

function Line({
  line: { repository: repo, base, check, slots, failureRate, flakes },
  version,
}: {
  line: LineView;
  version: number;
}): JSX.Element {
  const { data, error } = useQuery("train.status", { repo }, version);
  const lastEnded = data?.trains.findLast(({ ended }) => ended)?.id;
  const past = useQuery("train.log", data ? { repo } : null, lastEnded).data?.trains.filter(({ ended }) => ended) ?? [];
  const cars = data?.cars ?? [];
  const decided = cars.filter((car) => !isUndecided(car)).sort((a, b) => b.since - a.since);
  const underWay = data?.trains.filter(({ ended, state }) => !ended && !state.startsWith("boarding")) ?? [];
  const [log, openLog] = useCheckLog([...(data?.trains ?? []), ...past]);
  const actions = (
    <>
      <FormButton
        text="Add"
        icon="plus"
        title="Queue branches"
        verb="Queue"
        onSubmit={({ branches = "", note }) => run("train.add", { repo, branches: branches.trim().split(/\s+/), note })}
      >
        <Field required name="branches" label="Branches" hint="Separated by spaces" />
        <Field name="note" label="Note" hint="For the merge commit" />
      </FormButton>
      <Button primary disabled={!cars.some(isUndecided)} onClick={() => act("train.depart", { repo })}>
        Depart now
      </Button>
    </>
  );
  return (
    <div class="column">
      <p class="muted words">
        Lands on <code>{base}</code> once <code title={check}>{oneLine(check, 48)}</code> passes ·{" "}
        {counted(slots, "slot")} · about {Math.round(failureRate * 100)}% of cars fail
        {flakes > 0 && ` · ${counted(flakes, "flaky check")}`}
      </p>
      <Problem>{error}</Problem>
      {underWay.length > 0 && (
        <Section title="Under way">
          {underWay.map((train) => (
            <TrainCard key={train.id} open train={train} onLog={openLog} />
          ))}
        </Section>
      )}
      {data && (
        <Section title="Cars" actions={actions}>
          <Rows items={[...cars.filter(isUndecided), ...decided]} atOnce={8} none="No branch is queued.">
            {carOf}
          </Rows>
        </Section>
      )}
      {past.length > 0 && (
        <Section title="Past trains">
          {past
            .toSorted((a, b) => b.since - a.since)
            .map((train, index) => (
              <TrainCard key={train.id} open={index === 0} train={train} onLog={openLog} />
            ))}
        </Section>
      )}
      {log}
    </div>
  );
}

export default function TrainsView({ path: [picked] }: ViewProps): JSX.Element {
  const version = useVersion(trainCharts);
  const { data: lines, error, reload } = useQuery("train.ls", {}, version);
  const line = lines?.find(({ repository }) => repository === picked) ?? lines?.[0];
  useWorkspaces(lines?.map(({ repository }) => repository) ?? []);
  async function writeRules({ repo, check, base }: Values): Promise<void> {
    const { repository, file, notes } = await run("train.init", { repo, check, base });
    toast([`Wrote ${file}. Commit it to share it.`, ...notes].join(" "));
    reload();
    go("trains", repository);
  }
  const setUp = (
    <FormButton
      quiet
      text="Set up"
      icon="settings"
      title="Set up a repository's train"
      verb="Write the rules"
      onSubmit={writeRules}
    >
      <Field required name="repo" label="Repository" hint="/home/me/code/shop" initial={line?.repository} />
      <Field name="check" label="The command that must pass" hint="By default, the project's own" />
      <Field name="base" label="The branch that cars land on" hint="By default, the present one" />
    </FormButton>
  );
  return (
    <Page fill title="Trains" actions={setUp}>
      <Problem>{error}</Problem>
      {lines?.length === 0 && (
        <Empty icon="train" title="No train yet">
          A train checks finished branches together, and lands those that pass. Set one up here, or with{" "}
          <code>sb train init</code>.
        </Empty>
      )}
      {line && (
        <>
          <nav class="tabs" aria-label="Repositories">
            {lines?.map(({ repository }) => (
              <a
                key={repository}
                href={hrefOf("trains", repository)}
                title={repository}
                aria-current={repository === line.repository ? "page" : undefined}
              >
                {shownName(repository)}
              </a>
            ))}
          </nav>
          <Scroll label="Cars and trains">
            <Line key={line.repository} line={line} version={version} />
          </Scroll>
        </>
      )}
    </Page>
  );
}
