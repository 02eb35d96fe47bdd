import "./map.css";
import { createAtom, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { useQuery } from "../net/commands.ts";
import { useHasBox, useNetLoaded } from "../net/net-store.ts";
import { type Placed, place, positions } from "../net/positions.ts";
import { kindOf } from "../net/status.ts";
import { shownName } from "../net/workspace-names.ts";
import { Lazy } from "../shell/lazy.tsx";
import { go } from "../shell/route.ts";
import type { Loader, ViewProps } from "../shell/view.ts";
import { Button, Choice } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { isPhone } from "../ui/is-phone.ts";
import { Empty, Page, Scroll } from "../ui/layout.tsx";
import { ActorNode, BaseSection, type Folds, groupMark } from "./base-section.tsx";
import { Flights } from "./flights.tsx";
import { MapRail } from "./map-rail.tsx";
import { narrowed, shapeOf } from "./net-shape.ts";
import { seats } from "./seats.ts";

const filters = {
  all: () => true,
  attention: (actor: Placed) => ["attention", "bad"].includes(actor.tone) && !actor.ended,
  busy: (actor: Placed) => ["busy", "leading"].includes(actor.tone),
  ended: (actor: Placed) => actor.ended,
};

const filterTitles = [
  ["all", "All"],
  ["attention", "Needs you"],
  ["busy", "At work"],
  ["ended", "Ended"],
] as const;

const loadTeammates: Loader<object> = () => import("../views/teams/teammate-bases.tsx");

const densityKey = "sb.density";
const crowdSize = 40;

/** What the boss has folded or unfolded. */
const chosenFolds = createAtom<ReadonlyMap<string, boolean>>(new Map<string, boolean>());

function matches(actor: Placed, search: string): boolean {
  const facts = [actor.name, kindOf(actor), actor.word, actor.line, shownName(actor.workspace ?? "")];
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

/** `#/map/<workspace>` shows that workspace alone. */
export default function MapView({ path: [linkedBase] }: ViewProps): JSX.Element {
  const [filter, setFilter] = useState<keyof typeof filters>("all");
  const [search, setSearch] = useState("");
  const wanted = search.trim().toLowerCase();
  const isNarrowed = wanted !== "" || filter !== "all";
  // Who fits a filter can change with any step.
  const [living, loaded] = [useSelector(isNarrowed ? positions : seats), useNetLoaded()];
  const [chosenDensity, chooseDensity] = useState(() => localStorage.getItem(densityKey));
  // Settled when the view opens, so that it does not flip as agents come and go.
  const isCrowded = useMemo(() => living.size > crowdSize, [loaded]);
  const chosen = useSelector(chosenFolds, (all) => all);
  const [showsRail, setShowsRail] = useState(false);
  const { data: past = [] } = useQuery("actor.ls", filter === "ended" ? { all: true } : null);
  const actors = filter === "ended" ? new Map([...past.map((it) => [it.id, place(it)] as const), ...living]) : living;
  const onlyBase = [...living.values()].some(({ workspace }) => workspace === linkedBase) ? linkedBase : undefined;
  const fits = (actor: Placed): boolean =>
    filters[filter](actor) && (!wanted || matches(actor, wanted)) && (!onlyBase || actor.workspace === onlyBase);
  const whole = shapeOf(actors.values());
  const { head, bases } = isNarrowed || onlyBase ? narrowed(whole, fits) : whole;

  // A phone has no room for a crowd, so there it is a list of workspaces, each with its count.
  const startsFolded = isCrowded && !onlyBase && isPhone();
  const folds = useMemo((): Folds => {
    const isFolded = (id: string): boolean =>
      !isNarrowed && (chosen.get(id) ?? (startsFolded && !id.includes(groupMark)));
    return { isFolded, toggle: (id) => chosenFolds.set((held) => new Map(held).set(id, !isFolded(id))) };
  }, [isNarrowed, chosen, startsFolded]);
  // A few that fit are shown in full. Settled when the search changes, so that it does not flip with their steps.
  const fitsFew = useMemo(
    () => isNarrowed && [...actors.values()].filter(fits).length <= crowdSize,
    [wanted, filter, past.length],
  );
  const isDense = !fitsFew && (chosenDensity ? chosenDensity === "dense" : isCrowded && !onlyBase);
  const toggleDensity = (): void => {
    localStorage.setItem(densityKey, isDense ? "roomy" : "dense");
    chooseDensity(localStorage.getItem(densityKey));
  };
  const allFolded = bases.length > 0 && bases.every(({ id }) => folds.isFolded(id));
  const actions = (
    <>
      {onlyBase && (
        <Button icon="close" title="Show every workspace" onClick={() => go("map")}>
          Only {shownName(onlyBase)}
        </Button>
      )}
      <input
        type="search"
        class="map-search"
        placeholder="Find an agent"
        aria-label="Find an agent"
        value={search}
        onInput={({ currentTarget }) => setSearch(currentTarget.value)}
      />
      <Choice label="Show" value={filter} options={filterTitles} onChange={setFilter} />
      <span class="map-density">
        <Button quiet icon="menu" label="Names only" pressed={isDense} onClick={toggleDensity} />
      </span>
      <Button
        quiet
        icon={allFolded ? "unfold" : "fold"}
        label={allFolded ? "Unfold all" : "Fold all"}
        disabled={isNarrowed}
        onClick={() => chosenFolds.set(new Map(bases.map(({ id }) => [id, !allFolded])))}
      />
      <span class="map-latest">
        <Button
          quiet
          icon="clock"
          label="What just happened"
          pressed={showsRail}
          onClick={() => setShowsRail(!showsRail)}
        />
      </span>
    </>
  );
  const hasBox = useHasBox();
  const isEmpty = !head && bases.length === 0 && (isNarrowed || !hasBox);
  return (
    <Page title="Map" actions={actions} fill>
      <div class="split map-split" data-rail={showsRail && living.size > 0}>
        {loaded && isEmpty && (isNarrowed ? <Empty icon="search" title="No agent fits" /> : <FirstAgent />)}
        {!isEmpty && (
          <Scroll label="The net">
            <div class="map" data-dense={isDense}>
              <div class="map-top">
                <span class="boss" data-actor="boss">
                  <Icon name="person" /> You
                </span>
                {head && <ActorNode actor={head} depth={0} />}
              </div>
              {bases.map((base) => (
                <BaseSection key={base.id} base={base} name={shownName(base.id)} folds={folds} />
              ))}
              {!isNarrowed && !onlyBase && <Lazy load={loadTeammates} props={{}} />}
              <Flights />
            </div>
          </Scroll>
        )}
        {living.size > 0 && <MapRail />}
      </div>
    </Page>
  );
}
