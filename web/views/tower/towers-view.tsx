import type { JSX } from "preact";
import type { ActorView } from "../../../machines/actor-view.ts";
import { useActors, useNetLoaded } from "../../net/net-store.ts";
import { statusOf } from "../../net/status.ts";
import { shownName } from "../../net/workspace-names.ts";
import { hrefOf } from "../../shell/route.ts";
import type { ViewProps } from "../../shell/view.ts";
import { Page } from "../../ui/layout.tsx";
import { memo } from "../../ui/memo.ts";
import { StatusLabel, StatusMark } from "../../ui/status.tsx";
import { Desk } from "./desk.tsx";

const SteadyDesk = memo(Desk);

/** The head, and the tower of each workspace that has agents, whether or not it has opened yet. */
export default function TowersView({ path }: ViewProps): JSX.Element {
  const picked = path[0] ?? null;
  const loaded = useNetLoaded();
  const living = [...useActors().values()].filter(({ position, ended, box }) => position && !ended && !box);
  const deskOf = (workspace: string | null): ActorView | undefined =>
    living.find((actor) =>
      workspace ? actor.position === "tower" && actor.workspace === workspace : actor.position === "head",
    );
  const workspaces = [...new Set(living.flatMap(({ workspace }) => workspace ?? []))].sort();
  const desk = deskOf(picked);
  const tabOf = (workspace: string | null): JSX.Element => {
    const own = deskOf(workspace);
    const status = own && statusOf(own);
    return (
      <a
        key={workspace}
        href={hrefOf("towers", ...(workspace ? [workspace] : []))}
        aria-current={workspace === picked ? "page" : undefined}
      >
        {workspace ? shownName(workspace) : "Head tower"}
        {status && status.tone !== "rest" && <StatusMark tone={status.tone} label={status.word} />}
      </a>
    );
  };
  return (
    <Page fill title="Towers" actions={desk && <StatusLabel {...statusOf(desk)} />}>
      <nav class="tabs desk-tabs" aria-label="Towers">
        {[null, ...workspaces].map(tabOf)}
      </nav>
      {loaded && <SteadyDesk key={picked} id={desk?.id} workspace={picked} />}
    </Page>
  );
}
