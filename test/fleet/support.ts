import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { identify } from "../../src/procs/processes.ts";
import { piCli } from "../support/pi.ts";

/** For what gives no event to wait on: a process that is not the test's child, or a file that it writes. */
export async function polled(look, timeoutMs = 40_000) {
  for (const deadline = Date.now() + timeoutMs; Date.now() < deadline; await sleep(25)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`timed out waiting for ${look}`);
}

export function contentOf(file) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

/** The process whose pid is, or will be, in a file. */
export const processIn = (file) => polled(() => contentOf(file).endsWith("\n") && identify(Number(contentOf(file))));

/** Dispatches as the `subagent` tool would, from a member that is only a protocol client. */
export const dispatch = (launcher, name, task, more = {}) =>
  launcher.request("subagent.start", { name, task, launcher: { model: null, models: [], trusted: null }, ...more });

/** A time zone in which it is about noon, so that no day ends during a test. */
export function atNoon() {
  const hoursWest = new Date().getUTCHours() - 12;
  return { TZ: `Etc/GMT${hoursWest < 0 ? "" : "+"}${hoursWest}` };
}

export const ofChart = (net, chart, state) => net.actor((actor) => actor.chart === chart && !actor.ended, state);

/** The environment of a launcher whose children are this script, in place of pi. */
export function withPi(net, script) {
  net.write("bin/pi", `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${net.home}/bin:${net.env.PATH}` };
}

export const realPi = `exec '${process.execPath}' '${piCli}' "$@"`;
export const withRealPi = (net) => withPi(net, realPi);

export const stubborn = "trap '' TERM; exec sleep 600";

/** A command that leaves a script running in a session of its own, as `setsid` would, and writes its pid to a file. */
export function detaching(net, pidFile, script = stubborn) {
  const program = `const { pid } = require("child_process").spawn("sh", ["-c", ${JSON.stringify(script)}], { detached: true, stdio: "ignore" });
    require("fs").writeFileSync(process.argv[2], pid + "\\n"); process.exit()`;
  // A file of its own, since an earlier command may be reading its program now.
  return `node ${net.write(`detach-${crypto.randomUUID()}.cjs`, program)} ${pidFile}`;
}
