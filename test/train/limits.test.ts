import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { git } from "../../src/git/git.ts";
import { runCommand } from "../../src/train/check.ts";

function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

function run(command) {
  const folder = scratchFolder();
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

test("git runs apart from the server's terminal, and its ssh ends with it when it is stopped", async () => {
  const folder = scratchFolder();
  execFileSync("mkfifo", ["alive"], { cwd: folder });
  const ssh = "exec 3>&1 >alive; (: </dev/tty) && printf asks || printf silent; exec sleep 600 #";
  const env = { PATH: process.env.PATH, HOME: folder, GIT_SSH_COMMAND: ssh, GIT_SSH_VARIANT: "simple" };
  const stop = new AbortController();
  const alive = createReadStream(join(folder, "alive"), "utf8");
  const ended = once(alive, "end");
  const listing = git(folder, ["ls-remote", "example.org:app"], { env, signal: stop.signal });
  expect(await once(alive, "data")).toEqual(["silent"]);

  stop.abort();

  await expect(listing).rejects.toThrow("git ls-remote");
  await ended;
});
