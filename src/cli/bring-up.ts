import { rmSync } from "node:fs";
import { isListening, startServer } from "../protocol/start-server.ts";
import type { LocalCall } from "./local-command.ts";

/** Lifts a deliberate stop, and starts the server unless it runs. */
export async function bringUp({ paths, dist }: Pick<LocalCall, "paths" | "dist">): Promise<void> {
  rmSync(paths.stopped, { force: true });
  if (!(await isListening(paths.socket))) await startServer(dist, paths);
}
