import type { JSX } from "preact";
import { useQuery } from "../../net/commands.ts";
import type { PanelProps } from "../../shell/view.ts";
import { Problem, Scroll } from "../../ui/layout.tsx";
import { useVersion } from "../use-version.ts";
import { useCheckLog } from "./check-log.tsx";
import { trainCharts } from "./looks.ts";
import { TrainCard } from "./train-card.tsx";

export default function TrainPanel({ actor: { id, ended } }: PanelProps): JSX.Element {
  const context = useQuery("actor.show", { who: id }).data?.context as { repository: string } | undefined;
  const repo = context?.repository;
  const present = useQuery("train.status", repo ? { repo } : null, useVersion(trainCharts));
  const past = useQuery("train.log", repo && ended ? { repo, limit: 50 } : null);
  const train = [...(present.data?.trains ?? []), ...(past.data?.trains ?? [])].find((it) => it.id === id);
  const [log, openLog] = useCheckLog(train ? [train] : []);
  return (
    <Scroll label="Cars">
      <div class="column">
        <Problem>{present.error}</Problem>
        {train ? (
          <TrainCard open train={train} onLog={openLog} />
        ) : (
          past.data && <p class="none">This train is older than the last 50.</p>
        )}
        {log}
      </div>
    </Scroll>
  );
}
