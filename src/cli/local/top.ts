import { type Component, matchesKey, ScrollView, VStack } from "pi-tui";
import { Dashboard } from "../dashboard.ts";
import type { LocalCall } from "../local-command.ts";
import { drawn, fit, noServer, paint, runScreen, stayConnected } from "../screen.ts";

const lines = (texts: () => string[]): Component => drawn((width) => texts().map((text) => fit(text, width)));

export default async function top(call: LocalCall): Promise<undefined> {
  // Without a server, fail as every command does.
  await call.withServer(async () => {});
  await runScreen(({ tui, quit, signal }) => {
    const dashboard = new Dashboard();
    const tree = new ScrollView(dashboard, { primary: true, follow: "none" });
    let online = true;
    const onLink = (up: boolean): void => {
      online = up;
      tui.requestRender();
    };
    void stayConnected(call, signal, (client) => dashboard.follow(client, signal, () => tui.requestRender()), onLink);
    tui.addInputListener((data) => {
      if (matchesKey(data, "q") || matchesKey(data, "escape")) quit();
      if (matchesKey(data, "up") || matchesKey(data, "k")) tui.scrollBy(-1);
      if (matchesKey(data, "down") || matchesKey(data, "j")) tui.scrollBy(1);
      return undefined;
    });
    const status = (): string => (online ? dashboard.summary() : paint.red(noServer));
    return new VStack([
      { component: lines(() => [`${paint.bold("Straw Boss")}  ${status()}`, ""]), shrink: 0 },
      { component: tree, basis: 0, grow: 1 },
      { component: lines(() => [paint.dim("↑↓ scroll · q quit")]), shrink: 0 },
    ]);
  });
}
