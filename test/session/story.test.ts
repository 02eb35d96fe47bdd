import { expect, test } from "vitest";
import { dispatch } from "../fleet/support.ts";
import { bash, call, say, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";

test("a pi is promoted, is refused a worker, plans, dispatches and gets the result, all in its journal", async () => {
  const net = await startNet();
  const repo = net.repo();
  const env = { STRAW_BOSS_TAB: "shared" };
  const lead = await net.pi({ cwd: repo, name: "lead", env });
  const task = net.model.script(
    bash("echo hi > a.txt && git add a.txt && git commit -qm A && touch loose"),
    say("Added a.txt"),
  );
  const worker = call("subagent", { name: "alpha", agent: "worker", task });
  const todo = call("todo", { action: "create", subject: "Plan", metadata: '{"graph": "Fan-Out"}', blockedBy: "[]" });

  // Its first dispatch promotes it, and a todo earlier in the same message counts.
  const [refused, planned, started] = await lead.run(net.model.script(worker, together(todo, worker)));

  expect(planned.text).toBe("#1 [pending] Plan; graph fan-out/fan-in");
  expect(refused).toMatchObject({ isError: true, text: expect.stringMatching(/^sb: plan first.*metadata\.graph/) });
  expect(started.text).toContain("Started alpha on branch sb/alpha");
  const result = await lead.received("alpha finished");
  expect(result).toContain(`Branch sb/alpha, head ${net.git(repo, "rev-parse", "sb/alpha")} (1 new commit)`);
  expect(result).toContain("Uncommitted:\n?? loose");
  expect(result).toContain("Added a.txt");
  expect(net.git(repo, "status", "--porcelain")).toBe("");

  const log = await net.json("actor", "log", "lead");
  const story = log.filter(({ event }) => ["promote", "dispatch", "todo", "result"].includes(event));
  expect(story.map(({ event, refusal }) => [event, refusal?.code])).toEqual([
    ["promote", undefined],
    ["dispatch", "plan-first"],
    ["todo", undefined],
    ["dispatch", undefined],
    ["result", undefined],
  ]);
  expect(story[0]).toMatchObject({
    from: expect.arrayContaining(["role.member"]),
    to: expect.arrayContaining(["role.main.coordinator"]),
  });

  const second = await net.agent("second", { cwd: repo, env });
  await expect(dispatch(second, "w", "t")).rejects.toThrow(/^plan first/);
  expect((await net.actor("second")).position).toBe("member");
});
