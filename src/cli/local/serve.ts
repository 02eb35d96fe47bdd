import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { Refusal } from "../../protocol/refusal.ts";
import { isListening, serverCommand } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

export default async function serve({ paths, dist, print }: LocalCall): Promise<number> {
  if (await isListening(paths.socket))
    throw new Refusal("running", `a server already serves ${paths.state}. Run sb stop first.`);
  rmSync(paths.stopped, { force: true });
  const { args, env } = serverCommand(dist, paths);
  const server = spawn(process.execPath, args, { env, stdio: "inherit" });
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => server.kill(signal));
  print({ pid: server.pid, state: paths.state }, `Serving ${paths.state} (pid ${server.pid}). sb gui opens the page.`);
  const [code] = await once(server, "exit");
  return code ?? 1;
}
