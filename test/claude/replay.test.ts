import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, startHost } from "../hosts/scratch-hosts.ts";
import { watchQueue } from "../queue/watch-queue.ts";
import { startNet } from "../support/net.ts";
import { terminal } from "../support/tmux.ts";
import { Depot } from "../train/depot.ts";
import recording from "./recorded.json" with { type: "json" };
import { payloadOf, replayer, silence } from "./replayer.ts";

const inputOf = (name) => recording.payloads[name].tool_input;

test("a permission, a plan and questions reach the queue, and each answer reaches its hook", async () => {
  const net = await startNet();
  const [queue, hook] = [await watchQueue(net), replayer(net)];
  expect((await hook("SessionStart")).additionalContext).toContain('You are "app"');
  const bash = inputOf("PermissionRequest Bash");
  const answers = [
    ["allow", { behavior: "allow", updatedInput: bash }],
    [{ edit: "touch other" }, { behavior: "allow", updatedInput: { ...bash, command: "touch other" } }],
    ["deny Not now", { behavior: "deny", message: "Not now" }],
  ];
  for (const [answer, decision] of answers) {
    const asked = hook("PermissionRequest Bash");
    const item = await queue.item("Bash: touch allowed\ndescription: Make a file");
    await net.actor("app", "waiting");
    await queue.answer(item, answer);
    expect(await asked).toEqual({ ...silence, hookEventName: "PermissionRequest", decision });
  }

  const [plan, questions] = [hook("PermissionRequest ExitPlanMode"), hook("PreToolUse AskUserQuestion")];
  await queue.until((items) => items.length === 2);
  expect(queue.items.map(({ kind }) => kind)).toEqual(["plan", "question"]);
  await queue.answer(await queue.item("1. Port the store"), "allow");
  expect((await plan).decision).toMatchObject({
    behavior: "allow",
    updatedInput: { plan: inputOf("PermissionRequest ExitPlanMode").plan },
  });
  await queue.answer(await queue.item("Which store?"), { pick: ["Redis, please", "1,3"] });
  expect(await questions).toMatchObject({
    permissionDecision: "allow",
    updatedInput: { answers: { "Which store?": "Redis, please", "Which systems?": "Linux, BSD" } },
  });
  await net.actor("app", "working");

  await net.boss.request("auto.on", {});
  expect((await hook("PermissionRequest Bash")).decision).toEqual({
    behavior: "deny",
    message: expect.stringContaining("auto mode"),
  });
});

test("a request outlives the server and its hook, and goes when it is answered in the terminal", async () => {
  const net = await startNet();
  const hook = replayer(net);
  let queue = await watchQueue(net);
  const asked = hook("PermissionRequest Bash");
  const item = await queue.item("touch allowed");
  await net.killServer();
  expect(await hook("PermissionRequest Bash")).toEqual(silence);
  await net.up();
  queue = await watchQueue(net);
  await queue.answer(item, "allow");
  expect((await asked).decision.behavior).toBe("allow");

  const timedOut = hook("PermissionRequest Bash");
  const left = await queue.item("touch allowed");
  timedOut.child.kill();
  expect(await timedOut).toEqual(silence);
  await queue.until(([{ asker }]) => asker === "inPane");
  await expect(queue.answer(left, "allow")).rejects.toThrow("only be answered in its own pane");
  await hook("Notification");
  expect(queue.items).toMatchObject([{ id: left.id }]);
  await hook("PostToolUse Bash");
  await queue.gone(left);

  const setStatus = (status) => net.write(".claude/sessions/7.json", JSON.stringify({ status }));
  setStatus("waiting");
  const allowedThere = hook("PermissionRequest Bash", {}, { env: { CLAUDE_PID: "7" } });
  const shown = await queue.item("touch allowed");
  const ofSubagent = { agent_id: "a1", tool_input: { command: "touch behind" } };
  const inBackground = hook("PermissionRequest Bash", ofSubagent, { env: { CLAUDE_PID: "7" } });
  const behind = await queue.item("touch behind");
  setStatus("busy");
  expect(await allowedThere).toEqual(silence);
  await expect(queue.answer(shown, "deny")).rejects.toThrow("answered in its own terminal");
  await queue.answer(behind, "allow");
  expect((await inBackground).decision.behavior).toBe("allow");

  expect(await hook("PermissionRequest Bash", {}, { env: { CLAUDE_CODE_ENTRYPOINT: "sdk-cli" } })).toEqual(silence);
  // Past a frame's limits, the dialog is left to Claude Code.
  for (const tool_input of [{ command: "x".repeat(5e6) }, { values: Array(60_000).fill(1) }])
    expect(await hook("PermissionRequest Bash", { tool_input })).toEqual(silence);
  expect(await net.sb("hook", { input: "[1" })).toMatchObject({ code: 1, stdout: "" });
  expect(await net.boss.request("queue", {})).toEqual([]);
});

test("a reply wakes an idle session through its hook, and is delivered only once that has taken it", async () => {
  const net = await startNet();
  const [queue, hook] = [await watchQueue(net), replayer(net)];
  const states = async () => (await net.boss.request("messages", {})).map(({ state }) => state);
  await hook("Stop", { background_tasks: [{ status: "running" }] });
  await net.actor("app", "commanding");
  expect(await net.boss.request("queue", {})).toEqual([]);

  const listening = hook("Stop", {}, { args: ["--listen"] });
  await hook("Stop");
  const idle = await queue.item("Three calls made");
  await hook("Stop");
  await queue.answer(idle, "Now the docs");
  const woken = await listening;
  expect(woken).toMatchObject({ code: 2, stderr: expect.stringContaining("from the boss]\nNow the docs\n") });
  expect(await states()).toEqual(["queued"]);
  expect(await hook("UserPromptSubmit", { prompt: woken.stderr })).toEqual(silence);
  expect(await states()).toEqual(["delivered"]);

  await net.boss.request("send", { to: "app", message: "And the tests" });
  expect((await hook("PostToolUse Bash")).additionalContext).toContain("And the tests");
  expect(await states()).toEqual(["delivered", "delivered"]);

  await hook("StopFailure");
  const failed = await queue.item("the scripted failure");
  expect(failed.kind).toBe("failed");
  await hook("SessionEnd", { reason: "prompt_input_exit" });
  await queue.gone(failed);
});

test("without a listening hook the reply is typed at an empty prompt in its pane, and its shell acts as the session", async () => {
  const net = await startNet();
  const [queue, host] = [await watchQueue(net), await startHost(net, "tmux")];
  const ada = await net.agent("ada");
  for (const name of ["StopFailure", "UserPromptSubmit", "Stop"])
    net.write(name, payloadOf(net, name, { prompt: "TYPED" }));
  const rule = "─".repeat(40);
  const standIn = `export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=one PATH="${net.paths.bin}:$PATH"
    printf '${rule}\\n❯ \\033[2mTry this\\033[0m\\n${rule}\\n'
    sb hook <~/StopFailure; read -r header; read -r text
    sed "s/TYPED/$header/" ~/UserPromptSubmit | sb hook; sb send ada "$text"; sb train add feature; sb auto on 2>~/refusal
    clear; printf '${rule}\\n❯ 1. Yes\\n${rule}\\n'; sb hook <~/Stop; sleep 600`;
  const depot = new Depot(net);
  depot.branches({ feature: { "a.txt": "a" } });
  const pane = await host.run(["sh", "-c", standIn], { cwd: depot.repo });

  await queue.answer(await queue.item("the scripted failure"), "Try again");
  expect((await ada.received("Try again")).content).toContain('from member "app"');
  const idle = await queue.item("Three calls made");
  expect((await net.boss.request("messages", {}))[0]).toMatchObject({ from: { role: "boss" }, state: "delivered" });
  expect(readFileSync(join(net.home, "refusal"), "utf8")).toContain("you are a member");
  expect((await depot.request("status")).cars).toMatchObject([
    { branch: "feature", state: "waiting", author: idle.actor },
  ]);

  await queue.answer(idle, "Not into a dialog");
  const undelivered = await queue.item("has not reached app");
  expect(host.tmux("capture-pane", "-p", "-t", pane)).not.toContain("Not into a dialog");
  await host.kill(pane);
  await queue.gone(undelivered);
});

test("a session that finishes under the boss's eyes raises no idle item, and an item opens its pane", async () => {
  const net = await startNet();
  const [queue, host] = [await watchQueue(net), await startHost(net, "tmux")];
  for (const name of ["PermissionRequest Bash", "Stop"]) net.write(name.split(" ")[0], payloadOf(net, name));
  const standIn = `export CLAUDE_PID=$$ CLAUDE_CODE_SESSION_ID=one PATH="${net.paths.bin}:$PATH"
    sb hook <~/PermissionRequest; sb hook <~/Stop; echo stopped; sleep 600`;
  await host.run(["sh", "-c", standIn], { cwd: net.repo() });
  const boss = terminal(net, ["tmux", "-S", host.socket, "attach"]);
  await eventually(() => host.tmux("list-clients", "-F", "#{client_flags}")).toMatch(/^(?!.*control-mode).*focused/m);

  const item = await queue.item("touch allowed");
  await net.json("queue", "open", item.id);
  await queue.answer(item, "allow");

  await boss.shows("stopped");
  await net.actor("app", "idle");
  expect(await net.boss.request("queue", {})).toEqual([]);
});
