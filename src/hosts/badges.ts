import { coalesced } from "../../actors/coalesced.ts";
import { paneOf } from "../../actors/hosts/pane-of.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { Registry } from "../../actors/runtime/registry.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { oneLine } from "../../machines/one-line.ts";
import { mainKey } from "../../machines/session/chart.ts";
import type { Follower } from "./follower.ts";
import type { Badge, Layout } from "./host.ts";
import type { Hosts } from "./hosts.ts";

const activities = ["waiting", "working", "commanding", "failed", "interrupted", "idle"];

/** Mains before members, each with its own subagents; a tab's members follow its main. */
function orderOf(actors: Registry, actor: Actor): string {
  const { position, parent, tab } = actor.about;
  const launcher = parent ? actors.get(parent) : undefined;
  const own = actor.createdAt.toString(36);
  if (launcher) return `${orderOf(actors, launcher)}.1${own}`;
  if (position === "main") return `1${own}`;
  const main = actors.holder(mainKey(tab ?? ""));
  return main ? `${orderOf(actors, main)}.2${own}` : `2${own}`;
}

function badgeOf(actors: Registry, actor: Actor): Badge {
  const { name, position, kind, task } = actor.about;
  const state = activities.find((word) => actor.configuration.leaves.some((path) => path.endsWith(`.${word}`)));
  return {
    name,
    role: position ?? "",
    duty: kind === "standing" ? "on watch" : (kind ?? ""),
    task: oneLine(task ?? "", 80),
    state: state ?? "idle",
    order: orderOf(actors, actor),
  };
}

/** Shows each agent's role, duty and task in its host. Terminals are new after a restart, and so get theirs again. */
export function showBadges({ actors, transaction }: Runtime, hosts: Hosts, follower: Follower): void {
  const boards = new Map<string, { layout: Layout; paint(): Promise<void> }>();

  function painter(host: string): () => Promise<void> {
    let shown = new Map<string, string>();
    return coalesced(async () => {
      const wanted = new Map(follower.seatedAt(host).map(({ actor, ref }) => [ref.terminal, badgeOf(actors, actor)]));
      const before = shown;
      shown = new Map();
      for (const pane of boards.get(host)?.layout.panes ?? []) {
        const badge = wanted.get(pane.terminal) ?? null;
        const text = JSON.stringify(badge);
        const isShown =
          text === (before.get(pane.terminal) ?? "null") ||
          (await hosts
            .at(host)
            .showBadge(pane, badge)
            .then(
              () => true,
              () => false,
            ));
        shown.set(pane.terminal, isShown ? text : "unknown");
      }
    });
  }

  hosts.onLayout((host, layout) => {
    if (!layout) return;
    const paint = boards.get(host)?.paint ?? painter(host);
    boards.set(host, { layout, paint });
    void paint();
  });
  transaction.onCommit(({ actors: changed }) => {
    if (boards.size === 0) return;
    for (const actor of changed) void boards.get(paneOf(actor)?.host ?? "")?.paint();
  });
}
