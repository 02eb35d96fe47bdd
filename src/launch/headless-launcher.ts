import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, constants, mkdirSync, openSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Launch, Launcher } from "../../actors/presence/ports.ts";
import type { ProcessId } from "../../machines/chart.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { platform } from "../procs/platform.ts";
import { identify } from "../procs/processes.ts";
import { linesBackwards } from "../transcript/lines-backwards.ts";
import { lastWords } from "../transcript/read-page.ts";
import { checkFolder } from "./check-folder.ts";
import { awaitTurn, giveWay } from "./give-way.ts";
import type { PiCommand } from "./pi-command.ts";

const errorLines = 20;
const { O_WRONLY, O_CREAT, O_TRUNC, O_APPEND } = constants;

export class HeadlessLauncher implements Launcher {
  readonly #folder: string;
  readonly #command: PiCommand;
  readonly lastWords = lastWords;

  constructor(folder: string, command: PiCommand) {
    this.#folder = folder;
    this.#command = command;
  }

  transcriptPath(actor: string, name = "session"): string {
    return join(this.#folder, actor, `${name}.jsonl`);
  }

  async start(launch: Launch, onExit: () => void): Promise<ProcessId> {
    if (launch.background) await awaitTurn();
    await checkFolder(launch.cwd);
    const { argv, env } = this.#command.of(launch);
    mkdirSync(dirname(this.#errorFile(launch.actor)), { recursive: true, mode: 0o700 });
    // pi in RPC mode exits when its stdin ends.
    const { argv: held, stdin } = platform.holdingInput([...argv, "--mode", "rpc"], this.#folder);
    const [program = "pi", ...args] = held;
    // Appending, so that the extension can cap the file by truncating it. Stdout repeats the session file.
    const stderr = openSync(this.#errorFile(launch.actor), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0o600);
    try {
      const options = { cwd: launch.cwd, env, detached: true, windowsHide: true };
      const child = spawn(program, args, { ...options, stdio: [stdin, "ignore", stderr] });
      child.on("exit", onExit).unref();
      await once(child, "spawn");
      const started = child.pid && identify(child.pid);
      if (!started) throw new Error("it ended at once");
      if (launch.background) void giveWay(started);
      return started;
    } catch (error) {
      throw new Error(`pi could not be started: ${reasonOf(error)}`);
    } finally {
      if (stdin !== "ignore") closeSync(stdin);
      closeSync(stderr);
    }
  }

  async errorOutput(actor: string): Promise<string> {
    const lines: string[] = [];
    for await (const { text } of linesBackwards(this.#errorFile(actor))) {
      if (lines.unshift(text.slice(0, 500)) === errorLines) break;
    }
    return lines.join("\n");
  }

  #errorFile(actor: string): string {
    return join(this.#folder, actor, "stderr.log");
  }
}
