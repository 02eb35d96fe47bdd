import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { platform } from "../../src/procs/platform.ts";
import { ancestorsOf, identify, processes } from "../../src/procs/processes.ts";
import { dist } from "../support/test-net.ts";

// These two use no shell, so that they also run on Windows.

function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 10 }));
  return folder;
}

test("a process whose input is held open is seen, with its parent, marks and folder, and is ended by its identity", async () => {
  const folder = scratch();
  const reader = [
    process.execPath,
    "-e",
    'process.stdin.on("end", () => process.exit(9)).resume(); console.error("up")',
  ];
  const { argv, stdin } = platform.holdingInput(reader, folder);
  const env = { ...process.env, STRAW_BOSS_TOKEN: "a.b" };
  const child = spawn(argv[0], argv.slice(1), { cwd: folder, env, stdio: [stdin, "ignore", "pipe"] });
  onTestFinished(() => child.kill());
  if (stdin !== "ignore") closeSync(stdin);
  await once(child.stderr, "data");
  const identity = identify(child.pid);

  const seen = (await platform.list()).find(({ pid }) => pid === child.pid);
  expect(seen).toMatchObject({ ...identity, parent: process.pid });
  expect(ancestorsOf(child.pid).next().value).toEqual(identify(process.pid));
  if (platform.gaps.length === 0) {
    expect(seen.marks.token).toBe("a.b");
    expect((await platform.pathsInUse()).get(child.pid)).toContain(folder);
  }

  // As when another process has taken over the pid.
  await processes.end({ ...identity, start: `${identity.start}0` });
  expect(processes.isAlive(identity)).toBe(true);
  await processes.end(identity);
  expect(processes.isAlive(identity)).toBe(false);
});

test("a server starts detached, serves a slot on its socket, and stops", () => {
  const { PATH, SystemRoot } = process.env;
  const home = scratch();
  const env = { PATH, SystemRoot, HOME: home, PI_CODING_AGENT_DIR: join(home, "pi") };
  const sb = (...args) => execFileSync(process.execPath, [join(dist, "sb.cjs"), ...args], { env, encoding: "utf8" });

  sb("up");
  try {
    expect(sb("slot", "--", process.execPath, "-p", "6 * 7").trim()).toBe("42");
  } finally {
    expect(sb("stop")).toContain("Stopped");
  }
});
