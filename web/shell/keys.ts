import { agentsInOrder } from "../map/net-shape.ts";
import { positions } from "../net/positions.ts";
import { goToNextWaiting } from "./alerts.ts";
import { allViews } from "./all-views.ts";
import { overlay } from "./overlay.ts";
import { go, route } from "./route.ts";
import { toggleTheme } from "./theme.ts";

export interface Shortcut {
  /** One key, or two in a row with a space between them. */
  keys: string;
  title: string;
  run(): void;
  /** The views that it works in. Others may have their own use for the key. */
  within?: string[];
}

function stepThroughAgents(by: 1 | -1): void {
  const [view, who, panel] = route.get();
  const ids = agentsInOrder(positions.get().values()).map(({ id }) => id);
  const next = ids[ids.indexOf(who ?? "") + by];
  if (next) go("actor", next, ...(view === "actor" && panel ? [panel] : []));
}

function stepThroughPanels(by: 1 | -1): void {
  const tabs = [...document.querySelectorAll<HTMLElement>(".tab")].filter((tab) => tab.checkVisibility());
  tabs[tabs.findIndex(({ ariaCurrent }) => ariaCurrent) + by]?.click();
}

function focusField(): void {
  const field = document.querySelector<HTMLElement>("main input[type=search], main textarea");
  if (field) field.focus();
  else overlay.set("palette");
}

export const shortcuts: Shortcut[] = [
  ...allViews.flatMap(({ id, title, key }) => (key ? [{ keys: `g ${key}`, title, run: () => go(id) }] : [])),
  { keys: "n", title: "Next that waits for you", run: goToNextWaiting },
  { keys: "j", title: "Next agent", within: ["map", "actor"], run: () => stepThroughAgents(1) },
  { keys: "k", title: "Previous agent", within: ["map", "actor"], run: () => stepThroughAgents(-1) },
  { keys: "]", title: "Next panel", within: ["actor"], run: () => stepThroughPanels(1) },
  { keys: "[", title: "Previous panel", within: ["actor"], run: () => stepThroughPanels(-1) },
  { keys: "/", title: "Search or write in this view", run: focusField },
  { keys: "T", title: "Switch between light and dark", run: toggleTheme },
  { keys: "?", title: "Keyboard shortcuts", run: () => overlay.set("keys") },
];

export function listenToKeys(): void {
  let prefix = "";
  // While capturing, so that the second key of `g q` never reaches a view that has its own use for it.
  const capture = true;
  const onKey = (event: KeyboardEvent): void => {
    const { key, ctrlKey, metaKey, altKey } = event;
    const target = event.target as HTMLElement;
    if (target.closest(".terminal")) return;
    if ((ctrlKey || metaKey) && key === "k") {
      event.preventDefault();
      overlay.set((open) => (open === "palette" ? null : "palette"));
    }
    if (ctrlKey || metaKey || altKey || target.closest("dialog")) return;
    if (target.matches("textarea, select, input:not([type=range], [type=checkbox], [type=radio])")) {
      if (key === "Escape") target.blur();
      return;
    }
    const typed = prefix + key;
    prefix = typed === "g" ? "g " : "";
    const [view = ""] = route.get();
    const shortcut = shortcuts.find(({ keys, within }) => keys === typed && (within?.includes(view) ?? true));
    if (!shortcut && typed === key) return;
    event.preventDefault();
    event.stopPropagation();
    shortcut?.run();
  };
  addEventListener("keydown", onKey, { capture });
}
