import { useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { NetTree } from "../map/net-tree.tsx";
import { useNetLoaded } from "../net/net-store.ts";
import { queue } from "../net/queue-store.ts";
import { Button } from "../ui/button.tsx";
import { Icon } from "../ui/icon.tsx";
import { allViews } from "./all-views.ts";
import { NotifyButton } from "./notify-button.tsx";
import { overlay } from "./overlay.ts";
import { hrefOf, useRoute } from "./route.ts";
import { toggleTheme } from "./theme.ts";
import type { View } from "./view.ts";

function ViewLink({ view: { id, icon, title } }: { view: View }): JSX.Element {
  const [current] = useRoute();
  const count = useSelector(queue, ({ waiting }) => (id === "queue" ? waiting.length : 0));
  return (
    <a class="nav-link" href={hrefOf(id)} title={title} aria-current={current === id ? "page" : undefined}>
      <Icon name={icon} />
      <span class="nav-title">{title}</span>
      {count > 0 && <span class="nav-count">{count}</span>}
    </a>
  );
}

const linksOf = (views: View[]): JSX.Element[] => views.map((view) => <ViewLink key={view.id} view={view} />);
const inGroup = (group: View["group"]): View[] => allViews.filter((view) => view.group === group);

export function Sidebar(): JSX.Element {
  const loaded = useNetLoaded();
  return (
    <nav class="sidebar" aria-label="Views and agents">
      <div class="brand">
        <img src="icon.svg" alt="" width="22" height="22" />
        <strong>Straw Boss</strong>
        <Button quiet icon="search" label="Search and commands (Ctrl K)" onClick={() => overlay.set("palette")} />
      </div>
      <div class="sidebar-scroll">
        <div class="nav-group">{linksOf([...inGroup("attend"), ...inGroup("work")])}</div>
        {loaded && <NetTree />}
      </div>
      <div class="sidebar-foot">
        {linksOf(inGroup("system"))}
        <Button quiet icon="theme" label="Switch between light and dark" onClick={toggleTheme} />
        <Button quiet icon="keys" label="Keyboard shortcuts" onClick={() => overlay.set("keys")} />
        <NotifyButton />
      </div>
    </nav>
  );
}

/** Stands in for the sidebar on a phone. */
export function TabBar(): JSX.Element {
  const isOpen = useSelector(overlay, (open) => open === "menu");
  return (
    <nav class="tab-bar" aria-label="Main views">
      {linksOf(inGroup("attend").slice(0, 3))}
      <button type="button" class="nav-link" onClick={() => overlay.set("palette")}>
        <Icon name="search" />
        Search
      </button>
      <button type="button" class="nav-link" aria-expanded={isOpen} onClick={() => overlay.set(isOpen ? null : "menu")}>
        <Icon name="menu" />
        More
      </button>
    </nav>
  );
}
