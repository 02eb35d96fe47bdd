import { appendFileSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { hasRoomFor } from "../../extension/mend-session.ts";
import { bash, call, gate, plan, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { readSession } from "../support/pi.ts";

const numbersIn = (file) =>
  readSession(file)
    .filter(({ type }) => type === "custom_message")
    .flatMap(({ content }) => [...content.matchAll(/^n(\d+)$/gm)].map((match) => Number(match[1])));
const upTo = (count) => Array.from({ length: count }, (_, index) => index);
const userText = ({ messages }) =>
  messages
    .filter(({ role }) => role === "user")
    .map(({ text }) => text)
    .join("\n");

/** Resolves once the server has no message queued for the agent. */
function allDelivered(net, who) {
  return new Promise((resolve) => {
    const look = (queued) => queued.length === 0 && resolve();
    const onItem = () => net.boss.request("messages.queued", { who }).then(look);
    net.boss.request("messages.watch", {}, { onItem }).catch(() => {});
  });
}

test("a message wakes an idle agent, a broadcast waits, and a busy agent gets all at its next tool boundary", async () => {
  const net = await startNet();
  const [pi, peer] = [await net.pi({ name: "reader" }), await net.agent("peer")];
  await peer.request("broadcast", { message: "news for later" });
  await pi.received("news for later");
  expect(net.model.requests).toEqual([]);

  const [first, second] = [gate(bash("true")), gate(say("done"))];
  await peer.request("send", { to: "reader", message: `wake up ${net.model.script(first, second)}` });
  expect(userText(await first.reached)).toMatch(/news for later.*from member "peer".*wake up/s);
  await net.boss.request("send", { to: "reader", message: "afterwards", followUp: true });
  for (const message of ["one", "two", "/boss stop"]) await net.boss.request("send", { to: "reader", message });
  // An answer to pi comes after all that was pushed to it before.
  await pi.boss("status");
  first.open();

  const seen = userText(await second.reached);
  expect(seen).toMatch(/\none\n.*\ntwo\n.*\n\/boss stop\n/s);
  expect(seen).not.toContain("afterwards");
  second.open();
  await net.model.request("afterwards");
  await allDelivered(net, "reader");
});

test("after the boss pressed Escape, only the boss's own words wake an agent, and nothing arrives twice", async () => {
  const net = await startNet();
  const [pi, peer] = [await net.pi({ name: "reader" }), await net.agent("peer")];
  const [tool, busy] = [gate(bash("true")), gate()];
  await pi.rpc("prompt", { message: net.model.script(tool, busy) });
  await tool.reached;
  // pi takes one steering message a turn, and an abort leaves the rest in its queue.
  await pi.rpc("steer", { message: "typed meanwhile" });
  await peer.request("send", { to: "reader", message: "n0" });
  await pi.boss("status");
  tool.open();
  expect(userText(await busy.reached)).toContain("\nn0\n");
  await peer.request("send", { to: "reader", message: "sent while busy" });
  await pi.rpc("abort");
  await net.actor("reader", "interrupted");
  await peer.request("send", { to: "reader", message: "sent after Escape" });
  await pi.received("sent after Escape");
  expect(net.model.requests).toHaveLength(2);

  await net.json("send", "reader", `my own words ${net.model.script()}`);
  expect(userText(await net.model.request("my own words"))).toMatch(
    /sent while busy.*sent after Escape.*my own words/s,
  );
  expect(numbersIn(await pi.sessionFile())).toEqual([0]);
});

test("what the model has not read goes along through /tree, /fork and /new, and a compaction is no Escape", async () => {
  const net = await startNet({ settings: { compaction: { keepRecentTokens: 10 } } });
  const tree = net.write(
    "tree.js",
    `export default (pi) => pi.registerCommand("back", { handler: (id, ctx) => ctx.navigateTree(id) });`,
  );
  const pi = await net.pi({ name: "reader", args: ["-e", tree] });
  const lastPrompt = async () => (await pi.rpc("get_fork_messages")).messages.at(-1).entryId;
  const moves = [
    async () => pi.rpc("prompt", { message: `/back ${await lastPrompt()}` }),
    async () => pi.rpc("fork", { entryId: await lastPrompt() }),
    async () => {
      await pi.run(net.model.script({ fail: { status: 400, message: "no such model" } }));
      await pi.rpc("new_session");
    },
  ];
  await pi.run("first");
  const read = [];
  for (const [index, move] of moves.entries()) {
    await net.boss.request("broadcast", { scope: "all", message: `n${index}` });
    await allDelivered(net, "reader");
    await move();
    await pi.run(`after ${index}`);
    read.push(userText(net.model.requests.at(-1)).match(/^n\d$/gm));
  }
  expect(read).toEqual([["n0"], ["n0", "n1"], ["n2"]]);

  // pi aborts a run to compact, also when an extension asks for that.
  const cutShort = gate();
  net.model.otherwise = cutShort;
  await pi.rpc("prompt", { message: "A long task. ".repeat(20) });
  await cutShort.reached;
  net.model.otherwise = () => say("ok");
  await pi.rpc("compact");
  await (await net.agent("peer")).request("send", { to: "reader", message: "after the compaction" });
  await net.model.request("after the compaction");
});

test("the server killed under traffic loses and doubles nothing, and a worker finishes meanwhile", async () => {
  const net = await startNet();
  const repo = net.repo();
  const lead = await net.pi({ cwd: repo, name: "lead" });
  const [working, finishing] = [gate(bash("echo a > a && git add a && git commit -qm A")), gate(say("Committed"))];
  await lead.run(
    net.model.script(
      plan(),
      call("subagent", { name: "w", agent: "worker", task: net.model.script(working, finishing) }),
    ),
  );
  await working.reached;

  // The marker keeps the agents from starting a server at once, so that the worker really works without one.
  net.write(net.paths.stopped, "");
  const acknowledged = [];
  const send = (n) => net.boss.request("send", { to: "lead", message: `n${n}` }).then(() => acknowledged.push(n));
  await Promise.all(upTo(40).map(send));
  for (const n of upTo(40)) send(40 + n);
  await net.killServer();
  working.open();
  await finishing.reached;
  finishing.open();
  expect(net.git(repo, "log", "-1", "--format=%s", "sb/w")).toBe("A");

  await net.up();
  expect(await lead.received("w finished")).toContain("Committed");
  // This time nobody helps: an agent starts the server again by itself, at once unless one has only just done so.
  rmSync(`${net.paths.state}/starting`, { force: true });
  await net.killServer();
  await net.serverStarted();
  await net.boss.request("send", { to: "lead", message: "the last" });
  await lead.received("the last");
  await allDelivered(net, "lead");

  const file = await lead.sessionFile();
  const arrived = numbersIn(file);
  expect(arrived).toEqual(upTo(arrived.length));
  expect(arrived).toEqual(expect.arrayContaining(acknowledged));
  expect(JSON.stringify(readSession(file)).match(/w finished/g)).toHaveLength(1);
  expect(await net.actor("lead")).toMatchObject({ id: lead.id, position: "main" });
});

test("a receiver killed under traffic gets every acknowledged message once and in order when it resumes", async () => {
  const net = await startNet();
  const [pi, peer] = [await net.pi({ name: "reader" }), await net.agent("peer")];
  await pi.run("hello");
  const file = await pi.sessionFile();
  const send = (n) => peer.request("send", { to: "reader", message: `n${n}` });
  for (const n of upTo(30)) await send(n);
  await pi.received("n0");
  pi.process.kill("SIGSTOP");
  for (const n of upTo(30)) await send(30 + n);
  await pi.kill();
  await net.actor("reader", "died");
  await expect(send(99)).rejects.toThrow(/reader has ended/);
  await peer.received("reader ended before it read");

  const resumed = await net.pi({ args: ["--session", file] });
  expect(resumed.id).toBe(pi.id);
  await allDelivered(net, "reader");
  expect(numbersIn(file)).toEqual(upTo(60));
});

test("neither a message nor a prompt is lost to a session file that has half a line, or takes none", async () => {
  const net = await startNet();
  const pi = await net.pi({ name: "reader" });
  await pi.run("hello");
  const [file, half] = [await pi.sessionFile(), '{"type":"message","id":"1e2'];
  appendFileSync(file, half);

  await net.boss.request("send", { to: "reader", message: "n0" });
  await allDelivered(net, "reader");

  await net.actor(pi.id, "idle");
  appendFileSync(file, half);
  await pi.run("typed by the boss");

  const lines = readFileSync(file, "utf8").split("\n");
  expect(lines.filter((line) => line.startsWith(half))).toEqual([half, half]);
  expect(JSON.parse(lines.find((line) => line.includes("\\nn0\\n"))).type).toBe("custom_message");

  // While pi can store nothing, no message is forgotten, whether it wakes or not.
  const hasFailed = ({ type, event }) => type === "extension_error" && event === "send_message";
  async function failToStore(command, input) {
    renameSync(file, `${file}.aside`);
    symlinkSync(net.home, file);
    const from = pi.events.length;
    await net.boss.request(command, input);
    await pi.event(hasFailed, from);
    renameSync(`${file}.aside`, file);
    await allDelivered(net, "reader");
  }
  await failToStore("broadcast", { message: "n1", scope: "all" });
  await failToStore("send", { to: "reader", message: "n2" });
  expect(readFileSync(file, "utf8").match(/\\nn\d\\n/g)).toEqual(["\\nn0\\n", "\\nn1\\n", "\\nn2\\n"]);

  // A first write that fails leaves an empty file, which holds no message, and would keep pi from ever saving one.
  await net.actor(pi.id, "idle");
  await pi.rpc("new_session");
  const empty = await pi.sessionFile();
  await net.actor(({ transcript }) => transcript === empty);
  // Another pi's conversation there is left alone, and no answer is paid for that could not be saved either.
  const theirs = readFileSync(file, "utf8");
  net.write(empty, theirs);
  const from = pi.events.length;
  await net.boss.request("send", { to: "reader", message: "n3" });
  await pi.event(({ type }) => type === "agent_settled", from);
  await pi.boss("status");
  expect(await net.boss.request("messages.queued", { who: "reader" })).toMatchObject([{ text: "n3" }]);
  expect(readFileSync(empty, "utf8")).toBe(theirs);
  expect(hasRoomFor({ getSessionFile: () => empty, getEntries: () => [] })).toBe(false);
  net.write(empty, "");
  await allDelivered(net, "reader");
  expect(readFileSync(empty, "utf8").match(/\\nn\d\\n/g)).toEqual(["\\nn3\\n"]);
});
