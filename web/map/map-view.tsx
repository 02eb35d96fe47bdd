import "./map.css";
import { createAtom, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { ActorView } from "../../machines/actor-view.ts";
import { useQuery } from "../net/commands.ts";
import { useActors, useNetLoaded } from "../net/net-store.ts";
import { kindOf, statusOf, workspaceName } from "../net/status.ts";
import type { ViewProps } from "../shell/view.ts";
import { Button, Choice } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty, Page, Scroll } from "../ui/layout.tsx";
import { useGradually } from "../ui/use-gradually.ts";
import { ActorNode, BaseSection, type Folds } from "./base-section.tsx";
import { shapeOf } from "./net-shape.ts";

const filters = {
  all: () => true,
  attention: (actor: ActorView) => ["attention", "bad"].includes(statusOf(actor).tone) && !actor.ended,
  busy: (actor: ActorView) => ["busy", "leading"].includes(statusOf(actor).tone),
  ended: (actor: ActorView) => actor.ended,
};

const filterTitles = [
  ["all", "All"],
  ["attention", "Needs you"],
  ["busy", "At work"],
  ["ended", "Ended"],
] as const;

const folded = createAtom<ReadonlySet<string>>(new Set<string>());

function matches(actor: ActorView, search: string): boolean {
  const facts = [actor.name, kindOf(actor), statusOf(actor).word, actor.task, workspaceName(actor.workspace ?? "")];
  const text = facts.join(" ").toLowerCase();
  return search.split(/\s+/).every((word) => text.includes(word));
}

function FirstAgent(): JSX.Element {
  return (
    <Empty icon="map" title="No agents yet">
      Run <code>pi</code> in a project's folder, and it joins by itself and appears here. If it does not, run{" "}
      <code>sb doctor</code>.
    </Empty>
  );
}

export default function MapView({ path: [linkedBase] }: ViewProps): JSX.Element {
  const [living, loaded] = [useActors(), useNetLoaded()];
  const [filter, setFilter] = useState<keyof typeof filters>("all");
  const [search, setSearch] = useState("");
  const foldedIds = useSelector(folded, (ids) => ids);
  const { data: past = [] } = useQuery("actor.ls", filter === "ended" ? { all: true } : null);
  const actors = filter === "ended" ? new Map([...past.map((it) => [it.id, it] as const), ...living]) : living;
  const wanted = search.trim().toLowerCase();
  const isNarrowed = wanted !== "" || filter !== "all";
  const { head, bases } = shapeOf(
    actors.values().filter((actor) => filters[filter](actor) && (!wanted || matches(actor, wanted))),
  );
  const groupCount = bases.reduce((sum, { groups }) => sum + groups.length, 0);
  let room = useGradually(groupCount, 6);
  const isDrawn = loaded && room >= groupCount;
  useEffect(() => {
    if (linkedBase) document.querySelector(`[data-base="${CSS.escape(linkedBase)}"]`)?.scrollIntoView();
  }, [linkedBase, isDrawn]);

  const folds: Folds = {
    isFolded: (id) => !wanted && foldedIds.has(id),
    toggle: (id) => folded.set((ids) => new Set(ids.has(id) ? [...ids].filter((it) => it !== id) : [...ids, id])),
  };
  const allFolded = bases.length > 0 && bases.every(({ id }) => foldedIds.has(id));
  const actions = (
    <>
      <input
        type="search"
        class="map-search"
        placeholder="Find an agent"
        aria-label="Find an agent"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      <Choice label="Show" value={filter} options={filterTitles} onChange={setFilter} />
      <Button
        quiet
        icon={allFolded ? "plus" : "minus"}
        label={allFolded ? "Unfold all" : "Fold all"}
        onClick={() => folded.set(new Set(allFolded ? [] : bases.map(({ id }) => id)))}
      />
    </>
  );
  const isEmpty = !head && bases.length === 0;
  return (
    <Page title="Map" actions={actions} fill>
      <div class="split map-split">
        {loaded && isEmpty && (isNarrowed ? <Empty icon="search" title="No agent fits" /> : <FirstAgent />)}
        {!isEmpty && (
          <Scroll label="The net">
            <div class="map">
              <div class="map-top">
                <span class="boss" data-actor="boss">
                  <Icon name="person" /> You
                </span>
                {head && <ActorNode actor={head} depth={0} />}
              </div>
              {bases.map((base) => {
                const limit = room;
                room -= base.groups.length;
                return <BaseSection key={base.id} base={base} folds={folds} limit={limit} />;
              })}
            </div>
          </Scroll>
        )}
      </div>
    </Page>
  );
}
