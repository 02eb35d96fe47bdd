import { execFileSync } from "node:child_process";
import { openSync, readFileSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "../../../src/protocol/client.ts";
import { dial } from "../../../src/protocol/dial.ts";
import { piCli } from "../../support/pi.ts";

/**
 * Has the net start a `sleep` in place of each pi, for which a protocol client then joins. A command that starts an
 * agent is so timed without pi's own start, which would hide all else.
 */
export class StandIns {
  /** The client of each that has joined, by its actor's id. */
  clients = new Map();
  #net;

  constructor(net) {
    this.#net = net;
    const fifo = join(net.home, "started");
    execFileSync("mkfifo", [fifo]);
    const script = `#!/bin/sh
[ -e "$HOME/real-pi" ] && echo "$STRAW_BOSS_LAUNCH" > "$HOME/real-pi" && exec '${process.execPath}' '${piCli}' "$@"
echo "$$ $STRAW_BOSS_LAUNCH $PWD $4" > '${fifo}'
exec sleep 600\n`;
    this.command = [net.write("stand-in", script, { mode: 0o755 })];
    const started = new Socket({ fd: openSync(fifo, "r+"), writable: false });
    net.onClose(() => started.destroy());
    createInterface(started).on("line", (line) => this.#join(...line.split(" ")).catch(() => {}));
  }

  /** While `work` runs, the net starts real pis. Resolves with the token of the last. */
  async real(work) {
    const marker = this.#net.write("real-pi", "");
    try {
      await work();
      return readFileSync(marker, "utf8").trim().split(":")[1];
    } finally {
      rmSync(marker);
    }
  }

  async #join(pid, launch, cwd, transcript) {
    const client = new Client();
    client.onPush("messages", (messages) =>
      client.request("agent.delivered", { ids: messages.map(({ id }) => id) }).catch(() => {}),
    );
    this.#net.write(transcript, "", { flag: "a" });
    const agent = { sessionId: transcript, transcript, launch };
    const line = await dial(this.#net.paths.socket, client, () => ({ pid: Number(pid), cwd, env: {}, agent }));
    this.#net.onClose(line.close);
    this.clients.set((await line.welcome).agent.id, client);
  }
}
