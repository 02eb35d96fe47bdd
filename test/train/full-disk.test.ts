import { execFile, spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";

const namespace = ["--mount", "--pid", "--fork", "--mount-proc", "--kill-child"];
/** As root, or else in a user namespace. What is mounted there goes with it. */
const granted = [namespace, ["--user", "--map-root-user", ...namespace]].find(
  (flags) => spawnSync("unshare", [...flags, "mount", "-t", "tmpfs", "none", tmpdir()]).status === 0,
);

test("a disk that is really full at a checkout, a check or a landing costs no car and no call", async (context) => {
  context.skip(!granted, "this system grants no mount namespace");
  const script = join(import.meta.dirname, "on-small-disks.ts");
  const scenario = ["sh", "-c", '"$@"; exit $?', "sh", process.execPath, script];
  const options = { signal: context.signal, killSignal: "SIGKILL" };

  const { stdout } = await promisify(execFile)("unshare", [...granted, ...scenario], options);

  const healed = ["departed.awaitingSpace", null, "landed"];
  expect(JSON.parse(stdout)).toEqual({
    checkOut: healed,
    check: healed,
    landing: healed,
    changed: "M .straw-boss.json",
  });
});
