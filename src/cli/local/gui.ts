import { spawn } from "node:child_process";
import { bringUp } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

export default async function gui(call: LocalCall): Promise<undefined> {
  await bringUp(call.dist, call.paths);
  const { url } = await call.withServer(({ client }) => client.request("gui", {}));
  call.print({ url }, url);
  if (call.json || !process.stdout.isTTY) return;
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawn(opener, [url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
