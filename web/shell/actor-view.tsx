import type { JSX } from "preact";
import type { ActorView } from "../../machines/actor-view.ts";
import { BossEvents } from "../inspector/boss-events.tsx";
import { useQuery } from "../net/commands.ts";
import { useActor } from "../net/net-store.ts";
import { place, usePlaced } from "../net/positions.ts";
import { isAgent, kindOf } from "../net/status.ts";
import { shownName } from "../net/workspace-names.ts";
import { ActorLink } from "../ui/actor-link.tsx";
import { Age } from "../ui/age.tsx";
import { Icon } from "../ui/icon.tsx";
import { Empty } from "../ui/layout.tsx";
import { Badge, StatusLabel } from "../ui/status.tsx";
import { panels } from "../views/index.ts";
import { Lazy } from "./lazy.tsx";
import { hrefOf } from "./route.ts";
import type { Loader, Panel, ViewProps } from "./view.ts";

/** Runs have a transcript and no position. A tower's own conversation is a panel of its own. */
const hasTranscript = (actor: ActorView): boolean => isAgent(actor) || (!actor.position && actor.transcript !== null);
const hasTerminal = (actor: ActorView): boolean => isAgent(actor) || (!!actor.box && actor.position === "tower");

const loadStop: Loader<{ actor: ActorView }> = () => import("../operate/stop-button.tsx");

const allPanels: Panel[] = [
  ...panels.filter(({ first }) => first),
  { id: "transcript", title: "Conversation", fits: hasTranscript, load: () => import("../comms/talk-panel.tsx") },
  { id: "facts", title: "Plan", fits: isAgent, load: () => import("../comms/agent-facts.tsx") },
  { id: "terminal", title: "Terminal", fits: hasTerminal, load: () => import("../terminal/terminal-panel.tsx") },
  { id: "chart", title: "Chart", fits: () => true, load: () => import("../inspector/inspector.tsx") },
  ...panels.filter(({ first }) => !first),
  {
    id: "messages",
    title: "Messages",
    fits: ({ position, box }) => position !== null && position !== "train" && !box,
    load: () => import("../sequence/messages-panel.tsx"),
  },
];

/** One actor, by its id or its name, with a tab for each panel that fits it. */
export default function ActorScreen({ path: [who = "", panelId, ...path] }: ViewProps): JSX.Element | null {
  const { data: details, error } = useQuery("actor.show", { who }, useActor(who)?.ended);
  const actor = useActor(details?.id ?? who) ?? details;
  const placed = usePlaced(actor?.id ?? "");
  const { data: pane } = useQuery("pane.show", actor ? { who: actor.id } : null, actor?.pid);
  if (!actor) {
    return error ? (
      <Empty
        {...(who.includes("@") ? { icon: "lock", title: "Out of reach" } : { icon: "search", title: "No such actor" })}
      >
        {error}
      </Empty>
    ) : null;
  }
  const { tone, word, line } = placed ?? place(actor);
  const fitting = allPanels.filter(
    (panel) => panel.fits(actor) && (panel.id !== "terminal" || pane || panelId === panel.id),
  );
  const panel = fitting.find(({ id }) => id === panelId) ?? fitting[0];
  return (
    <>
      <header class="page-head actor-head">
        <div class="crumbs">
          <a href={hrefOf("map", actor.workspace ?? "")}>{actor.workspace ? shownName(actor.workspace) : "Net"}</a>
          <Icon name="right" />
          {actor.parent && <ActorLink id={actor.parent} />}
          {actor.parent && <Icon name="right" />}
        </div>
        <h1>{actor.name}</h1>
        <Badge>{kindOf(actor)}</Badge>
        <StatusLabel tone={tone} word={word} />
        <Age since={actor.since} />
        <span class="actor-task clip" title={line}>
          {line}
        </span>
        {details && <BossEvents actor={actor} details={details} />}
        {actor.box && actor.chart === "session" && !actor.ended && <Lazy load={loadStop} props={{ actor }} />}
      </header>
      <nav class="tabs" aria-label="Panels">
        {fitting.map(({ id, title }) => (
          <a
            key={id}
            class="tab"
            data-panel={id}
            href={hrefOf("actor", actor.id, id)}
            aria-current={id === panel?.id ? "page" : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      <div class="panel">
        {panel && <Lazy key={`${actor.id}/${panel.id}`} load={panel.load} props={{ actor, path }} />}
      </div>
    </>
  );
}
