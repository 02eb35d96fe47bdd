import type { Returned } from "../../protocol/commands/stash.ts";
import type { LocalCall } from "../local-command.ts";

export default async function pop({ input, print, withServer }: LocalCall): Promise<number> {
  const { result, text } = await withServer(({ client }) => client.call("pop", input, { text: true }), { waits: true });
  print(result, text);
  return (result as Returned[]).some(({ state }) => state === "failed") ? 1 : 0;
}
