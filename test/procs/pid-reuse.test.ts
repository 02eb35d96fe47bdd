import { execFile, spawnSync } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const namespace = ["--pid", "--fork", "--mount-proc", "--kill-child"];
/** As root, or else in a user namespace. The next pid is only ever set inside the new namespace. */
const granted = [namespace, ["--user", "--map-root-user", ...namespace]].find(
  (flags) => spawnSync("unshare", [...flags, "sh", "-c", "echo 9 >/proc/sys/kernel/ns_last_pid"]).status === 0,
);

test("a process that really has the pid of a dead worker, or of its leftover, lives", async ({ skip, signal }) => {
  skip(!granted, "this system grants no pid namespace in which the next pid can be chosen");
  // The shell is the namespace's first process, and collects its orphans.
  const scenario = ["sh", "-c", '"$@"; exit $?', "sh", process.execPath, join(import.meta.dirname, "reuse-pids.ts")];
  const { stdout } = await promisify(execFile)("unshare", [...granted, ...scenario], { signal, killSignal: "SIGKILL" });

  expect(JSON.parse(stdout)).toEqual({
    betweenSignals: { hasSamePid: true, lives: true, wasSignalled: false },
    ofDeadWorker: { hasSamePid: true, lives: true, wasSignalled: false },
    listed: [],
  });
});
