import "./operate.css";
import type { JSX } from "preact";
import type { ActorView } from "../../machines/actor-view.ts";
import { useStream } from "../net/commands.ts";
import { go } from "../shell/route.ts";
import { Button } from "../ui/button.tsx";
import { StatusMark } from "../ui/status.tsx";
import { Entry, Fold, Rows } from "../views/parts.tsx";
import { runOf } from "../views/tower/activity.tsx";

export function RunUnderWay({ run }: { run: ActorView }): JSX.Element {
  const detail = [`${run.kind} run`, run.peer && `for the teammate ${run.peer}`];
  return (
    <ul class="list">
      <Entry lead={<StatusMark tone="busy" />} title="A run is under way" detail={detail.filter(Boolean).join(" · ")}>
        <Button quiet onClick={() => go("actor", run.id, "transcript")}>
          Watch it
        </Button>
      </Entry>
    </ul>
  );
}

/** The foot of a box's card: those of its tower's runs that the policy lets this computer see. */
export default function TowerRuns({ tower }: { tower: string }): JSX.Element | null {
  const { run, runs = [] } = useStream("tower.watch", { who: tower }).data ?? {};
  if (!run && runs.length === 0) return null;
  const title = (
    <>
      Tower runs <span class="muted">{runs.length}</span>
    </>
  );
  return (
    <div class="tower-runs">
      {run && <RunUnderWay run={run} />}
      {runs.length > 0 && (
        <Fold title={title}>
          <Rows items={runs.toReversed()}>{runOf}</Rows>
        </Fold>
      )}
    </div>
  );
}
