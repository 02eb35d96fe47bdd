import { expect, test } from "vitest";
import { Reaper } from "../../actors/reaper/reaper.ts";
import { worktreeChart } from "../../machines/reaper/chart.ts";
import { playedNet } from "../tower/played-net.ts";

test("turning the reaper off or on also holds for the worktrees whose subagents have already ended", async () => {
  const net = playedNet();
  let judged = 0;
  const reaping = { reap: async () => [`kept ${++judged}`] };
  async function hourWith(afterMinutes) {
    await net.settle();
    net.start();
    new Reaper(net.runtime, reaping, { afterMinutes }).start();
    await net.pass(61);
    return judged;
  }
  net.runtime.create(worktreeChart, "tree", { worktree: { branch: "b" }, owner: "a", name: "a", workspace: "/app" });
  net.runtime.tell(worktreeChart, "tree", { type: "ownerEnded", restMs: 3_600_000 });
  expect([await hourWith(null), await hourWith(60)]).toEqual([0, 1]);
});
