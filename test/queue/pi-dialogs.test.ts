import { join } from "node:path";
import { expect, test } from "vitest";
import { bash, call, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { piCli } from "../support/pi.ts";
import { terminal } from "../support/tmux.ts";
import { watchQueue } from "./watch-queue.ts";

/** Another package's extension, which knows nothing of Straw Boss. */
const gate = `export default (pi) => {
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    if (toolName !== "bash" || !input.command.startsWith("echo")) return;
    if (!(await ui.confirm("Run this?", input.command))) return { block: true, reason: "the gate said no" };
  });
  pi.registerCommand("setup", { handler: async (_, { ui }) => {
    const answers = [await ui.select("Region", ["north", "south"]), await ui.input("Label"), await ui.input("API token")];
    ui.notify("set up: " + answers.join(" "));
  } });
};`;

async function netWithGate() {
  const net = await startNet();
  net.write(join(net.paths.agent, "extensions", "gate.js"), gate);
  return net;
}

test("on a terminal, boss_ask and another extension's confirm take the first answer, and the loser is dismissed", async () => {
  const net = await netWithGate();
  const queue = await watchQueue(net);
  const pi = terminal(net, [process.execPath, piCli, "--name", "ada"]);
  await pi.shows("ada · member");
  const script = net.model.script(
    call("boss_ask", { question: "Which store?", options: ["SQLite", "Postgres"] }),
    call("boss_ask", { question: "Which port?" }),
    bash("echo first-$((1+1))"),
    bash("echo second-$((1+1))"),
    say("All four were answered"),
  );
  pi.type(script);
  pi.keys("Enter");

  const store = await queue.item("Which store?");
  await pi.shows("Type an answer…");
  expect(store).toMatchObject({ name: "ada", kind: "question", options: ["SQLite", "Postgres"] });
  await net.json("queue", "answer", store.id, "2");
  await net.model.request("The boss answered: Postgres");

  const port = await queue.item("Which port?");
  await pi.shows(/^(?![\s\S]*Type an answer…)[\s\S]*Which port\?[\s\S]*submit/);
  pi.type("8080");
  pi.keys("Enter");
  await net.model.request("The boss answered: 8080");
  await queue.gone(port);
  await expect(queue.answer(port, "9090")).rejects.toThrow("answered in its own terminal");

  const first = await queue.item("echo first");
  expect(first).toMatchObject({ kind: "permission", text: "Run this?\necho first-$((1+1))" });
  expect((await net.boss.request("queue.show", { id: first.id })).excerpt).toContain("The boss answered: 8080");
  await queue.answer(first, "allow");
  await net.model.request("first-2");

  const second = await queue.item("echo second");
  await pi.shows(/Run this\?\s+echo second/);
  pi.keys("Down", "Enter");
  await net.model.request("the gate said no");
  await queue.gone(second);
  await expect(queue.answer(second, "allow")).rejects.toMatchObject({ code: "stale" });
  await pi.shows(/^(?!.*Run this\?).*All four were answered/s);
  expect(await queue.item("All four")).toMatchObject({ kind: "idle" });
});

test("a question outlives a crash of the server, a secret stays in its terminal, and a headless pi's dialog is answered", async () => {
  const net = await netWithGate();
  let queue = await watchQueue(net);
  const pi = await net.pi({ name: "ada" });
  const sneaky = bash("sb queue answer q-any allow; sb auto on; env -u STRAW_BOSS_TOKEN sb auto");
  const run = pi.run(net.model.script(call("boss_ask", { question: "1. Port it\n2. Test it", kind: "plan" }), sneaky));
  const plan = await queue.item("Port it");
  await net.killServer();
  await net.up();
  queue = await watchQueue(net);
  await queue.answer(plan, "deny Test first");
  const [asked, refused] = await run;
  expect(asked.text).toBe("The boss rejected the plan: Test first");
  expect(refused.text.match(/is only for: boss; you are a member/g)).toHaveLength(3);

  expect(await pi.boss("auto on")).toContain("Auto mode is on");
  const away = [
    call("boss_ask", { question: "May I?" }),
    bash("echo no"),
    call("boss_ask", { question: "?".repeat(3e5) }),
  ];
  expect((await pi.run(net.model.script(...away))).map(({ text }) => text)).toEqual([
    expect.stringContaining("Use your own judgement"),
    "the gate said no",
    expect.stringContaining("over limits.messageBytes"),
  ]);
  expect(await pi.boss("auto off")).toContain("Refused: 1");
  await net.boss.request("queue.dismiss", { id: (await queue.item("May I?")).id });

  void pi.rpc("prompt", { message: "/setup" });
  await queue.answer(await queue.item("Region"), "south");
  await queue.answer(await queue.item("Label"), "blue");
  const secret = await queue.item("API token");
  await expect(queue.answer(secret, "hunter2")).rejects.toMatchObject({ code: "wrong-answer" });
  const { id } = await pi.event(({ title }) => title === "API token");
  pi.write({ type: "extension_ui_response", id, value: "typed-here" });
  await pi.event(({ message }) => message === "set up: south blue typed-here");
  await queue.gone(secret);

  const task = net.model.script(bash("echo child-$((1+1))"), say("Child is done"));
  await pi.run(net.model.script(call("subagent", { name: "kid", agent: "reviewer", task })));
  const child = await queue.item("echo child");
  expect(child).toMatchObject({ name: "kid", behind: 1 });
  expect(queue.items).toEqual([child]);
  await queue.answer(child, "allow");
  await net.model.request("child-2");
  await pi.received("Child is done");

  await pi.run(net.model.script({ fail: { status: 400, message: "the model is gone" } }));
  const failed = await queue.item("the model is gone");
  expect(failed.kind).toBe("failed");
  await pi.kill();
  await queue.gone(failed);
});
