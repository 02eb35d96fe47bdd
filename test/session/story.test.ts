import { expect, test } from "vitest";
import { bash, call, plan, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";

test("a pi is promoted, is refused a worker, plans, dispatches and gets the result, all in its journal", async () => {
  const net = await startNet();
  const repo = net.repo();
  const lead = await net.pi({ cwd: repo, name: "lead" });
  const task = net.model.script(
    bash("echo hi > a.txt && git add a.txt && git commit -qm A && touch loose"),
    say("Added a.txt"),
  );
  const worker = call("subagent", { name: "alpha", agent: "worker", task });

  const [promoted, refused, , started] = await lead.run(net.model.script(call("boss_promote"), worker, plan(), worker));

  expect(promoted.text).toBe("lead is this tab's main.");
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
});
