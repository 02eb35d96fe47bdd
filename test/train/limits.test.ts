import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { runCommand } from "../../src/train/check.ts";

function run(command) {
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const site = { env: { PATH: process.env.PATH }, rules: { timeoutMinutes: 60 } };
  return runCommand(site, command, { folder, commit: "", log: join(folder, "log"), env: {} });
}

test("a check that fails after the computer slept has no verdict, and the sleep is no timeout", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const findings = Promise.all([run("exit 1"), run("exit 0")]);

  vi.setSystemTime(Date.now() + 8 * 3_600_000);

  expect(await findings).toMatchObject([{ outcome: "cutShort", detail: "the computer slept" }, { outcome: "passed" }]);
});

test("a check whose log outgrows the limit is stopped, and does not pass by exiting 0 then", async () => {
  const sparse = "dd if=/dev/null of=log bs=1048576 seek=201";
  expect(await run(`trap 'exit 0' TERM; ${sparse}; sleep 60 & wait`)).toEqual({
    outcome: "timedOut",
    detail: "it printed over 200 MB",
  });
});
