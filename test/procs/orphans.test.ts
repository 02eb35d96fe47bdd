import { expect, test } from "vitest";
import { Procs } from "../../actors/procs/procs.ts";
import { guestChart } from "../../machines/hosts/guest.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

function withSubagent() {
  const { clock, open } = bareRuntime([guestChart]);
  const runtime = open();
  const seen = [];
  const table = { server: 1, list: async () => seen, isAlive: () => false, end: async () => {} };
  const procs = new Procs(runtime, table, { read: (token) => token });
  runtime.create(guestChart, "alpha", { name: "alpha", parent: null, workspace: "/app", tab: null, transcript: "t" });
  runtime.tell(guestChart, "alpha", { type: "connected", process: { pid: 2, start: "" } });
  const begin = (pid) => seen.push({ pid, start: "", parent: 0, startedAt: clock.now(), marks: { token: "alpha" } });
  return { clock, runtime, procs, begin };
}

test("a process that begins long after its mark's owner ended is no orphan", async () => {
  const { clock, runtime, procs, begin } = withSubagent();
  begin(3);
  runtime.tell(guestChart, "alpha", { type: "died", pid: 2 });
  clock.advance(3_600_000);
  begin(4);
  await runtime.transaction.committed();

  expect(await procs.sweep()).toEqual({ ended: [3], survived: [] });
});

test("a stop does not wait for another package's subagent, and leaves its processes", async () => {
  const { runtime, procs, begin } = withSubagent();
  begin(3);
  await runtime.transaction.committed();

  await procs.stop(new AbortController().signal);
  expect(await procs.list()).toMatchObject([{ state: "running" }]);
});
