import { short } from "../../../machines/train/texts.ts";
import "./diff.css";
import type { JSX } from "preact";
import { counted } from "../../../machines/words.ts";
import type { BranchDiff, ChangedFile } from "../../../src/protocol/commands/comms.ts";
import { act, useQuery } from "../../net/commands.ts";
import type { PanelProps } from "../../shell/view.ts";
import { Button } from "../../ui/button.tsx";
import { DiffText } from "../../ui/diff-text.tsx";
import { Icon } from "../../ui/icon.tsx";
import { Empty, Problem, Scroll, Section } from "../../ui/layout.tsx";
import { Badge, StatusLabel } from "../../ui/status.tsx";
import { Entry, Fold, Rows } from "../parts.tsx";
import { carTones, trainCharts } from "../train/looks.ts";
import { useVersion } from "../use-version.ts";

/** The first few files are open at once, unless they are long. */
const openFiles = 8;
const openLines = 300;

function Patch({ who, diff: { base, head }, file }: { who: string; diff: BranchDiff; file: ChangedFile }): JSX.Element {
  const paths = file.from ? [file.from, file.path] : [file.path];
  const { data, error } = useQuery("branch.patch", { who, base, head, paths });
  return (
    <div class="patch">
      <Problem>{error}</Problem>
      {data && (data.patch ? <DiffText text={data.patch} /> : <p class="muted">No line of text has changed.</p>)}
      {data?.cut && <p class="muted">The rest is too long to show here.</p>}
    </div>
  );
}

function Boarding({ diff: { repository: repo, branch, head, merged, commits } }: { diff: BranchDiff }): JSX.Element {
  const { data } = useQuery("train.status", { repo }, useVersion(trainCharts));
  const car = data?.cars.findLast((it) => it.branch === branch && it.head === head);
  if (car && car.state !== "dropped" && car.state !== "withdrawn")
    return <StatusLabel tone={carTones[car.state]} word={car.state} />;
  if (merged) return <StatusLabel tone="good" word="merged" />;
  return (
    <>
      {car && <StatusLabel tone={carTones[car.state]} word={car.state} />}
      <Button
        primary
        icon="train"
        disabled={commits.length === 0}
        onClick={() => act("train.add", { repo, branches: [branch] })}
      >
        Add to train
      </Button>
    </>
  );
}

export default function DiffPanel({ actor: { id: who, seq, box } }: PanelProps): JSX.Element | null {
  const { data: diff, error, reload } = useQuery("branch.diff", { who }, seq);
  if (!diff) {
    return error ? (
      <Empty icon="branch" title="No diff">
        {error}
      </Empty>
    ) : null;
  }
  const { branch, head, commits, files, fileCount, uncommitted } = diff;
  const fileOf = (file: ChangedFile, index: number): JSX.Element => {
    const { path, from, added, removed } = file;
    const title = (
      <>
        <span class="grow mono words">{from ? `${from} → ${path}` : path}</span>
        {added === null ? <Badge>binary</Badge> : <Badge tone="good">+{added}</Badge>}
        {removed ? <Badge tone="bad">−{removed}</Badge> : null}
      </>
    );
    return (
      <li key={path}>
        <Fold title={title} open={index < openFiles && added !== null && added + (removed ?? 0) < openLines}>
          <Patch who={who} diff={diff} file={file} />
        </Fold>
      </li>
    );
  };
  return (
    <Scroll label="Diff">
      <div class="column">
        <div class="inline">
          <Icon name="branch" />
          <h2 class="words">{branch}</h2>
          <code>{short(head)}</code>
          <div class="inline at-end">
            <Button quiet onClick={reload}>
              Refresh
            </Button>
            {/* A box names its own folders, and a train here would look for them on this computer. */}
            {!box && <Boarding diff={diff} />}
          </div>
        </div>
        {uncommitted.length > 0 && (
          <Section
            title={box ? "Uncommitted" : "Uncommitted: no train takes the branch until this is committed or removed"}
          >
            <pre class="quoted">{uncommitted.join("\n")}</pre>
          </Section>
        )}
        <Section title={counted(commits.length, "commit")}>
          <Rows items={commits} atOnce={5} none="Nothing is committed yet.">
            {({ id, subject }) => (
              <Entry key={id} title={subject}>
                <span class="mono muted">{id}</span>
              </Entry>
            )}
          </Rows>
        </Section>
        {fileCount > 0 && (
          <Section
            title={`${counted(fileCount, "file")}${fileCount > files.length ? `, the first ${files.length} listed` : ""}`}
          >
            <Rows items={files}>{fileOf}</Rows>
          </Section>
        )}
      </div>
    </Scroll>
  );
}
