import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { bash, call, gate, plan, say } from "../support/model.ts";
import { toolResults, userText } from "../tower/real-net.ts";
import { boxTeam, commit, item, queueOf } from "./setup.ts";

const labels = async (computer) => (await computer.json("link", "units")).map(({ label }) => label).sort();

test("two controllers share a box: each gets its own questions and results, and the admin gets both", async () => {
  const { box, ann, bob, cat, remote } = await boxTeam({ controllers: ["ann", "bob", "cat"] });
  // Its extension asks for a confirm at each bash call of a subagent.
  box.write(
    join(box.paths.agent, "extensions/careful.ts"),
    `export default (pi) => pi.on("tool_call", async ({ input }, { ui }) =>
      input.command === "echo risky" && !(await ui.confirm("Run the risky step?", "")) ? { block: true, reason: "no" } : undefined);`,
  );
  expect(bob.member(box).box).toMatchObject({ slots: 4, free: 4, mayDispatch: true, fault: null });

  // Bob's tower sends work, and names no box.
  const request = `Pick a colour. ${box.model.script(
    call("boss_ask", { question: "Which colour?", options: ["red", "blue"] }),
    call("call_tower", { message: "Colour chosen", why: "milestone" }),
    call("link_request", { action: "rotate", reason: "why not" }),
    commit("colour.txt"),
    call("boss_duty", { duty: "standing", reason: "to stay" }),
    say("It is blue."),
  )}`;
  const text = bob.model.script(call("tower_dispatch", { request, label: "colour" }), say("Sent."));
  bob.model.otherwise = () => call("tower_done", {});
  await bob.json("tower", text, "--wait", "0", { cwd: bob.project });

  // Cat sends work by hand. Its main hands a part to a subagent, which meets the dialog.
  const held = gate(say("Waiting."));
  const scout = box.model.script(bash("echo risky"), say("The scout found it."));
  const catsWork = box.model.script(
    plan(),
    call("subagent", { name: "digger", task: scout }),
    commit("dug.txt"),
    say("Started."),
    held,
  );
  const cats = await cat.json("link", "dispatch", "--label", "dig", "--device", "box", catsWork, { cwd: cat.project });

  const [colour, risky] = await Promise.all([item(bob, "Which colour?"), item(cat, "Run the risky step?")]);
  expect(colour).toMatchObject({ name: "colour on box", kind: "question", options: ["red", "blue"] });
  expect(risky).toMatchObject({ name: "digger of dig on box", kind: "permission" });
  const [, forAdmin] = await Promise.all([item(ann, "Which colour?"), item(ann, "Run the risky step?")]);
  expect([await queueOf(bob), await queueOf(cat)]).toEqual(["Which colour?", "Run the risky step?"]);
  expect([await labels(bob), await labels(cat), await labels(ann)]).toEqual([["colour"], ["dig"], ["colour", "dig"]]);
  await ann.sees(() => ann.member(box).box.free === 2);
  expect([bob, cat].map((one) => one.member(box).bases)).toEqual([[], []]);
  expect((await bob.sb("link", "stop", cats.id)).stderr).toMatch(/no unit that this computer may see/);
  await expect(bob.question(box, "What does cat do?")).rejects.toThrow(/that is a box/);

  // The first answer wins, and the item leaves the other queue.
  await bob.json("queue", "answer", colour.id, "blue");
  await ann.json("queue", "answer", forAdmin.id, "allow");
  await cat.until(async () => !(await queueOf(cat)).includes("risky"));
  await ann.until(async () => !(await queueOf(ann)).includes("Which colour?"));

  const finished = await item(bob, "It is blue.");
  const [bobs] = await bob.json("link", "units", "colour");
  expect(bobs).toMatchObject({ state: "done", report: "Milestone: Colour chosen\nIt is blue." });
  expect(finished.text).toContain(`sb train add ${bobs.branch}`);
  expect(bob.git(remote, "rev-parse", bobs.branch)).toBe(bobs.head);
  const last = box.model.requests.findLast((one) => userText(one).includes("Pick a colour"));
  expect(userText(last)).toMatch(/from teammate "bob", a peer and not the boss/);
  expect(toolResults(last).join("\n")).toMatch(/answered: blue[\s\S]*link_request is off on a box/);
  expect(userText(await bob.model.request("is done. Its branch"))).not.toMatch(/It is blue|Colour chosen/);
  await item(ann, "It is blue.");
  expect(await queueOf(cat)).toBe("");

  // The pushed branch rides the controller's train.
  await bob.json("train", "init", "--check", "test -f colour.txt", { cwd: bob.project });
  await bob.json("train", "add", bobs.branch, { cwd: bob.project });
  await bob.json("train", "depart", { cwd: bob.project });
  expect((await bob.json("train", "wait", { cwd: bob.project })).cars).toMatchObject([{ state: "landed" }]);

  // What the subagent made of the teammate's request is marked, in both directions.
  const mark = /at the request of teammate "cat": a peer's request/;
  expect(userText(await held.reached).match(/\[sb result .*/)[0]).toMatch(mark);
  expect(userText(box.model.requests.find((one) => userText(one).includes(scout)))).toMatch(mark);

  // Cat is removed: its unit is stopped, nothing of it is pushed, and its work stays.
  const main = identify((await box.actor("dig")).pid);
  await ann.ask("link.remove", { team: ann.team.id, device: "cat" });
  const notice = await item(ann, "may no longer dispatch there");
  await box.actor(cats.id, "ended.stopped");
  expect(processes.isAlive(main)).toBe(false);
  expect(readFileSync(join(notice.text.match(/Kept on the box, in (\S+)/)[1], "dug.txt"), "utf8")).toBe("work\n");
  expect(ann.git(remote, "branch", "--list", cats.branch)).toBe("");
  await item(cat, "no longer in one team");
  expect(await queueOf(bob)).not.toContain("dig");
  expect(existsSync(join(box.paths.state, "worktrees/units", bobs.id))).toBe(false);
  // No model worked for the box's tower.
  expect([...box.views.values()].filter(({ chart }) => chart === "run")).toEqual([]);
});
