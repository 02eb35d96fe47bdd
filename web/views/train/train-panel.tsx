import type { JSX } from "preact";
import { folderOf } from "../../../src/protocol/glance.ts";
import { useQuery } from "../../net/commands.ts";
import type { PanelProps } from "../../shell/view.ts";
import { Problem, Scroll } from "../../ui/layout.tsx";
import { useVersion } from "../use-version.ts";
import { trainCharts } from "./looks.ts";
import { TrainCard } from "./train-card.tsx";

export default function TrainPanel({ actor: { id, workspace, ended } }: PanelProps): JSX.Element {
  const [repo, version] = [folderOf(workspace ?? ""), useVersion(trainCharts)];
  const present = useQuery("train.status", { repo }, version);
  const past = useQuery("train.log", ended ? { repo, limit: 50 } : null);
  const train = [...(present.data?.trains ?? []), ...(past.data?.trains ?? [])].find((it) => it.id === id);
  return (
    <Scroll label="Cars">
      <div class="column">
        <Problem>{present.error}</Problem>
        {train ? (
          <TrainCard open train={train} />
        ) : (
          past.data && <p class="none">This train is older than the last 50.</p>
        )}
      </div>
    </Scroll>
  );
}
