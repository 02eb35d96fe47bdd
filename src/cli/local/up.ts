import { bringUp } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

export default async function up(call: LocalCall): Promise<undefined> {
  await bringUp(call.dist, call.paths);
  const { result, text } = await call.withServer(({ client }) => client.call("status", {}, { text: true }));
  call.print(result, text);
}
