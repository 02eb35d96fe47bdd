import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { nodeProgram } from "../../protocol/node-program.ts";
import { Refusal } from "../../protocol/refusal.ts";
import { isListening, liftStop, restartExitCode, serverCommand } from "../../protocol/start-server.ts";
import type { LocalCall } from "../local-command.ts";

/** Under `--supervised`, tells a deliberate stop from every other end. */
export const stoppedExitCode = 3;

export default async function serve({
  input,
  paths,
  dist,
  print,
}: LocalCall<{ supervised?: boolean }>): Promise<number> {
  if (await isListening(paths.socket))
    throw new Refusal("running", `a server already serves ${paths.state}. Run sb stop first.`);
  liftStop(paths);
  if (input.supervised) {
    mkdirSync(paths.state, { recursive: true, mode: 0o700 });
    writeFileSync(paths.supervised, "", { mode: 0o600 });
  }
  let server: ChildProcess;
  let code: number | null;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"] as const) process.on(signal, () => server.kill(signal));
  do {
    const { args, env } = serverCommand(dist, paths);
    // The channel tells the server that it is in the foreground, and ends it if this process is killed.
    server = spawn(nodeProgram(), args, { env, stdio: ["ignore", "inherit", "inherit", "ipc"] });
    print(
      { pid: server.pid, state: paths.state },
      `Serving ${paths.state} (pid ${server.pid}). sb gui opens the page.`,
    );
    [code] = await once(server, "exit");
  } while (code === restartExitCode);
  return input.supervised && existsSync(paths.stopped) ? stoppedExitCode : (code ?? 1);
}
