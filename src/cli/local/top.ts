import { type Component, matchesKey, ScrollView, VStack } from "pi-tui";
import type { Client } from "../../protocol/client.ts";
import type { NetChange } from "../../protocol/commands/actor.ts";
import type { QueueChange } from "../../protocol/commands/queue.ts";
import { Dashboard } from "../dashboard.ts";
import type { LocalCall } from "../local-command.ts";
import { fit, paint, runScreen, stayConnected } from "../screen.ts";

const lines = (texts: () => string[]): Component => ({
  render: (width) => texts().map((text) => fit(text, width)),
  invalidate: () => {},
});

export default async function top(call: LocalCall): Promise<undefined> {
  // Without a server, fail as every command does.
  await call.withServer(async () => {});
  await runScreen(({ tui, quit, signal }) => {
    const dashboard = new Dashboard();
    const tree = new ScrollView(dashboard, { primary: true, follow: "none" });
    let online = true;
    const onNet = (change: NetChange): void => {
      dashboard.apply(change);
      tui.requestRender();
    };
    const onQueue = (change: QueueChange): void => {
      dashboard.applyQueue(change);
      tui.requestRender();
    };
    const follow = (client: Client): Promise<unknown> => {
      // Only the boss may see the queue; an agent gets the tree without it.
      client.request("queue.watch", {}, { onItem: onQueue, signal }).catch(() => {});
      return client.request("net.watch", {}, { onItem: onNet, signal });
    };
    const onLink = (up: boolean): void => {
      online = up;
      tui.requestRender();
    };
    void stayConnected(call, signal, follow, onLink);
    tui.addInputListener((data) => {
      if (matchesKey(data, "q") || matchesKey(data, "escape")) quit();
      if (matchesKey(data, "up") || matchesKey(data, "k")) tui.scrollBy(-1);
      if (matchesKey(data, "down") || matchesKey(data, "j")) tui.scrollBy(1);
      return undefined;
    });
    const status = (): string => (online ? dashboard.summary() : paint.red("no server; waiting for it"));
    return new VStack([
      { component: lines(() => [`${paint.bold("Straw Boss")}  ${status()}`, ""]), shrink: 0 },
      { component: tree, basis: 0, grow: 1 },
      { component: lines(() => [paint.dim("↑↓ scroll · q quit")]), shrink: 0 },
    ]);
  });
}
