import { execFileSync } from "node:child_process";
import { openSync, readFileSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "../../src/protocol/client.ts";
import { dial } from "../../src/protocol/dial.ts";
import { piCli } from "../support/pi.ts";

/** Puts a `pi` on the net's PATH that runs `first`, and fails for the model `nowhere/none` without the cost of a start. */
export function wrapPi(net, first = "") {
  const script = `#!/bin/sh
case "$*" in *nowhere/none*) echo "No model nowhere/none" >&2; exit 1 ;; esac
${first}
exec node '${piCli}' "$@"
`;
  net.env.PATH = `${dirname(net.write("bin/pi", script, { mode: 0o755 }))}:${net.env.PATH}`;
}

async function joinFor(net, pid, transcript) {
  const pairs = readFileSync(`${transcript}.env`, "utf8").split("\0").slice(0, -1);
  const env = Object.fromEntries(pairs.map((pair) => pair.split(/=(.*)/s)));
  const agent = { sessionId: transcript, transcript, launch: env.STRAW_BOSS_LAUNCH };
  const line = await dial(net.paths.socket, new Client(), () => ({ pid, cwd: env.PWD, env, agent }));
  net.onClose(line.close);
  await line.welcome;
}

/**
 * Wraps pi, for sessions that only have to be there. Those that start during `standIn(work)` are a `sleep`, for which
 * a protocol client joins, and are so again when they are resumed.
 */
export function standInPis(net) {
  const fifo = join(net.home, "started");
  execFileSync("mkfifo", [fifo]);
  const started = new Socket({ fd: openSync(fifo, "r+"), writable: false });
  net.onClose(() => started.destroy());
  createInterface(started).on("line", (line) => joinFor(net, Number.parseInt(line, 10), line.replace(/^\d+ /, "")));
  wrapPi(
    net,
    `if [ -e ~/stand-in ] || [ -e "$4.env" ]; then env -0 >"$4.env"; echo "$$ $4" >~/started; exec sleep 600; fi`,
  );
  return function standIn(work) {
    const marker = net.write("stand-in", "");
    return work().finally(() => rmSync(marker));
  };
}
