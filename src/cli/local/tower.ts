import type { LocalCall } from "../local-command.ts";
import { standingPane } from "../standing-pane.ts";

export default async function tower(call: LocalCall): Promise<undefined> {
  if (!call.input.pane) return standingPane(call, "tower");
  const { result, text } = await call.withServer(({ client }) => client.call("tower", call.input, { text: true }));
  call.print(result, text);
}
