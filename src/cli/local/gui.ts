import { spawn } from "node:child_process";
import { bringUp } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

const openers: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

export default async function gui(call: LocalCall): Promise<undefined> {
  await bringUp(call.dist, call.paths);
  const { url } = await call.withServer(({ client }) => client.request("gui", {}));
  call.print({ url }, url);
  if (call.json || !process.stdout.isTTY) return;
  const ticket = await call.withServer(({ client }) => client.request("gui.ticket", {}));
  const [opener = "xdg-open", ...args] = openers[process.platform] ?? [];
  spawn(opener, [...args, ticket.url], { detached: true, stdio: "ignore" })
    .on("error", () => {})
    .unref();
}
