import type { LocalCall } from "../local-command.ts";
import { QueueView } from "../queue/view.ts";
import { runScreen, stayConnected } from "../screen.ts";

export default async function queue(call: LocalCall<{ all?: boolean }>): Promise<undefined> {
  // Without a server, or for an agent, fail as every command does.
  await call.withServer(({ client }) => client.request("queue", {}));
  await runScreen((screen) => {
    const { tui, signal } = screen;
    const view = new QueueView(screen);
    view.selection.showsHidden = view.selection.unfolded = call.input.all ?? false;
    void stayConnected(
      call,
      signal,
      (client) => {
        view.client = client;
        return client.request("queue.watch", {}, { onItem: (change) => view.apply(change), signal });
      },
      (up) => {
        if (!up) view.client = undefined;
        tui.requestRender();
      },
    );
    return view;
  });
}
