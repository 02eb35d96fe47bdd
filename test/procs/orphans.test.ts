import { expect, test } from "vitest";
import { Procs } from "../../actors/procs/procs.ts";
import { guestChart } from "../../machines/hosts/guest.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

function withSubagent() {
  const { clock, open } = bareRuntime([guestChart, subagentChart]);
  const runtime = open();
  const seen = [];
  const table = { server: 1, list: async () => seen, isAlive: () => false, end: async () => {} };
  const procs = new Procs(runtime, table, { read: (token) => token });
  runtime.create(guestChart, "alpha", { name: "alpha", parent: null, workspace: "/app", tab: null, transcript: "t" });
  runtime.tell(guestChart, "alpha", { type: "connected", process: { pid: 2, start: "" } });
  const begin = (pid, marks = { token: "alpha" }) =>
    seen.push({ pid, start: "", parent: 0, startedAt: clock.now(), marks });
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

test("a job from a tmux that a subagent started outlives that tmux, and one from its rest outlives a resume", async () => {
  const { clock, runtime, procs, begin } = withSubagent();
  for (const effect of ["result.send", "task.continue"]) runtime.onEffect(subagentChart, effect, () => {});
  for (const job of ["work.collect", "pane.close"]) runtime.onJob(subagentChart, job, async () => undefined);
  const tell = (id, type, more) => runtime.ask(subagentChart, id, { type, ...more });
  for (const id of ["headless", "seated"]) runtime.create(subagentChart, id, { id, name: id, parent: "lead" });
  tell("seated", "seated", { pane: { host: "tmux" } });
  begin(3, { token: "headless", tmux: 99 });
  begin(4, { token: "seated", tmux: 99 });
  expect(await procs.list()).toMatchObject([{ state: "left" }, { state: "orphan" }]);

  tell("headless", "interrupt");
  tell("headless", "collected", { work: null });
  clock.advance(3_600_000);
  begin(5, { token: "headless" });
  clock.advance(1000);
  tell("headless", "resume");
  begin(6, { token: "headless" });
  await runtime.transaction.committed();
  expect((await procs.sweep()).ended).toEqual([4, 6]);
});

test("a stop does not wait for another package's subagent, and leaves its processes", async () => {
  const { runtime, procs, begin } = withSubagent();
  begin(3);
  await runtime.transaction.committed();

  await procs.stop(new AbortController().signal);
  expect(await procs.list()).toMatchObject([{ state: "running" }]);
});
