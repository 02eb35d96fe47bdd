/**
 * Runs only where CLAUDE_CODE_MODULES names a node_modules folder with Claude Code and the Agent SDK. With
 * RECORD_PAYLOADS=1 it rewrites the payloads that the other tests replay.
 */
import { execFile, execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { ofChart } from "../fleet/support.ts";
import { eventually, startHost } from "../hosts/scratch-hosts.ts";
import { watchQueue } from "../queue/watch-queue.ts";
import { startNet } from "../support/net.ts";
import { readSession, root } from "../support/pi.ts";
import { dist } from "../support/test-net.ts";
import { Depot } from "../train/depot.ts";
import { startMessagesApi } from "./messages-api.ts";

const modules = process.env.CLAUDE_CODE_MODULES;
const program = join(modules ?? "", ".bin/claude");
const shell = (command) => ({ tool: "Bash", input: { command, description: "Make a file" } });
const option = (label) => ({ label, description: `Use ${label}` });
const questions = [
  { question: "Which store?", header: "Store", multiSelect: false, options: ["SQLite", "Postgres"].map(option) },
  { question: "Which systems?", header: "Systems", multiSelect: true, options: ["Linux", "macOS", "BSD"].map(option) },
];

/** The user's own hook, which notes every payload. */
function recordPayloads(net) {
  const events =
    "SessionStart UserPromptSubmit PreToolUse PermissionRequest PostToolUse Notification Stop StopFailure Interrupt SessionEnd";
  const hooks = [{ type: "command", command: 'cat >"$HOME/payloads/$(date +%s%N)"' }];
  mkdirSync(join(net.home, "payloads"));
  net.write(
    ".claude/settings.json",
    JSON.stringify({ hooks: Object.fromEntries(events.split(" ").map((event) => [event, [{ hooks }]])) }),
  );
  return (version) => {
    const payloads = {};
    for (const file of readdirSync(join(net.home, "payloads")).sort()) {
      const text = readFileSync(join(net.home, "payloads", file), "utf8");
      const payload = JSON.parse(
        text.replaceAll(net.home, "/home/user").replaceAll(net.home.replaceAll("/", "-"), "-home-user"),
      );
      payloads[[payload.hook_event_name, payload.tool_name].filter(Boolean).join(" ")] ??= payload;
    }
    writeFileSync(join(import.meta.dirname, "recorded.json"), `${JSON.stringify({ version, payloads }, null, 2)}\n`);
  };
}

/** Call it once the settings are written. */
async function startClaude(net, api, repo) {
  const host = await startHost(net, "tmux");
  api.onboard(repo);
  await net.json("hooks", "install");
  const env = { ...net.env, ...api.env, TERM: "xterm-256color", CLAUDE_CODE_MAX_RETRIES: "1" };
  const variables = Object.entries(env).map((entry) => entry.join("="));
  const clean = ["sh", "-c", 'exec env -i TMUX="$TMUX" TMUX_PANE="$TMUX_PANE" "$@"', "sh", ...variables];
  const pane = await host.run([...clean, program, "--permission-mode", "default"], { cwd: repo });
  const shows = (text) => eventually(() => host.tmux("capture-pane", "-p", "-t", pane)).toContain(text);
  const keys = (...names) => host.tmux("send-keys", "-t", pane, ...names);
  async function type(text) {
    keys("-l", text);
    await shows(`❯\u00a0${text}`);
    keys("Enter");
  }
  return { env, shows, keys, type };
}

test.skipIf(!modules)("real Claude Code in tmux is answered from the queue", { timeout: 300_000 }, async () => {
  const net = await startNet();
  const [queue, api] = [await watchQueue(net), await startMessagesApi(net)];
  const depot = new Depot(net);
  const { repo } = depot;
  depot.branches({ feature: { "a.txt": "a" } });
  const saveRecording = recordPayloads(net);
  const { env, shows, keys, type } = await startClaude(net, api, repo);
  const lastMessage = async () => (await net.boss.request("messages", {})).at(-1);
  const delivered = () => net.until(async () => (await lastMessage()).state === "delivered");
  const claude = await net.actor("app", "fresh");
  const ada = await net.agent("ada");

  // A fresh session is woken by its hook; a permission is allowed, edited and denied.
  api.turns.push(shell("touch allowed"), shell("touch asked"), shell("touch denied"), { say: "Three calls made" });
  await net.json("send", "app", "Make some files");
  await queue.answer(await queue.item("touch allowed"), "allow");
  await delivered();
  await queue.answer(await queue.item("touch asked"), { edit: "touch edited" });
  const third = await queue.item("touch denied");
  await Promise.all([net.actor(claude.id, "waiting"), shows("Do you want to proceed?")]);
  await net.json("send", "app", "A word in between");
  await queue.answer(third, "deny Not that one");
  await api.heard("Not that one");
  await api.heard("A word in between");
  expect(["allowed", "asked", "edited", "denied"].filter((file) => existsSync(join(repo, file)))).toEqual([
    "allowed",
    "edited",
  ]);

  // Its next order: questions, a plan, and its shell as itself.
  const planFile = ({ requests }) => requests.at(-1).match(/\/[^\s"\\]*\/plans\/[\w-]+\.md/)[0];
  api.turns.push(
    { tool: "AskUserQuestion", input: { questions } },
    { tool: "EnterPlanMode", input: {} },
    () => ({ tool: "Write", input: { file_path: planFile(api), content: "# Plan\n\n1. Port the store\n" } }),
    { tool: "ExitPlanMode", input: {} },
    shell("sb send ada hello; sb claim lock:db; sb train add feature; sb auto on"),
    { say: "The plan is done" },
  );
  await queue.answer(await queue.until((items) => items.find(({ kind }) => kind === "idle")), "Now port the store");
  await api.heard("Now port the store");
  await net.json("queue", "answer", (await queue.item("Which store?")).id, "--pick", "2", "--pick", "Linux,BSD");
  await api.heard('\\"Which store?\\"=\\"Postgres\\", \\"Which systems?\\"=\\"Linux, BSD\\"');
  const plan = await queue.item("1. Port the store");
  expect(plan.kind).toBe("plan");
  await queue.answer(plan, "allow");
  await api.heard("approved your plan");
  await queue.answer(await queue.item("sb send ada"), "allow");
  expect((await ada.received("hello")).content).toContain('from member "app"');
  await api.heard("only for: boss; you are a member");
  expect((await net.sb("claims")).stdout).toMatch(/lock:db.*app|app.*lock:db/);
  expect((await depot.request("status")).cars).toMatchObject([{ branch: "feature", author: claude.id }]);
  const { id } = await queue.item("The plan is done");
  expect((await net.boss.request("queue.show", { id })).excerpt).toContain("sb send ada");

  // Allowed in the terminal, the item goes while the command still runs.
  api.turns.push(shell("touch started; until [ -e go ]; do sleep 0.1; done"), shell("touch never"));
  await type("Wait for me");
  const slow = await queue.item("touch started");
  await shows("Do you want to proceed?");
  await eventually(() =>
    readdirSync(join(net.home, "payloads")).some((file) =>
      readFileSync(join(net.home, "payloads", file), "utf8").includes("permission_prompt"),
    ),
  ).toBe(true);
  expect(queue.items).toEqual([slow]);
  keys("Enter");
  await queue.gone(slow);
  net.write(join(repo, "go"), "");
  const never = await queue.item("touch never");
  await shows("touch never");
  await net.json("actor", "stop", "app");
  await Promise.all([queue.gone(never), net.actor(claude.id, "interrupted")]);

  // The hook that began to listen with the failed turn brings the reply.
  api.turns.push(...Array(8).fill({ fail: "the scripted failure" }));
  await net.json("send", "app", "Fail now");
  const failed = await queue.item("the scripted failure");
  api.turns.splice(0, 8, { say: "Back at work" });
  await queue.answer(failed, "Try again\nwith two lines");
  await api.heard("with two lines");
  await Promise.all([delivered(), queue.item("Back at work")]);

  await type("/clear");
  await net.actor(claude.id, "fresh");
  await type("/exit");
  await net.actor(claude.id, "quit");
  expect(queue.items).toEqual([]);
  if (process.env.RECORD_PAYLOADS)
    saveRecording(execFileSync(program, ["--version"], { env, encoding: "utf8" }).trim());
});

test.skipIf(!modules)(
  "a program on the real Agent SDK joins with two lines, and is answered from the same queue",
  async () => {
    const net = await startNet();
    const [queue, api] = [await watchQueue(net), await startMessagesApi(net)];
    const repo = net.repo();
    await net.json("hooks", "install");
    mkdirSync(join(repo, "node_modules"));
    symlinkSync(root, join(repo, "node_modules/straw-boss"));
    symlinkSync(join(modules, "@anthropic-ai"), join(repo, "node_modules/@anthropic-ai"));
    const script = net.write(
      join(repo, "agent.mjs"),
      `import { query } from "@anthropic-ai/claude-agent-sdk";
     import { canUseTool, hooks, prompts, close } from "straw-boss/claude-sdk";
     const options = { canUseTool, hooks, permissionMode: "default" };
     for await (const { result } of query({ prompt: prompts("Make some files"), options })) if (result === "Goodbye") close();`,
    );
    api.turns.push(
      shell("touch allowed"),
      shell("touch asked"),
      shell("touch denied"),
      { say: "Three calls made" },
      { say: "Goodbye" },
    );
    const ended = promisify(execFile)(process.execPath, [script], { cwd: repo, env: { ...net.env, ...api.env } });
    net.onClose(() => ended.child.kill());

    await queue.answer(await queue.item("touch allowed"), "allow");
    await queue.answer(await queue.item("touch asked"), { edit: "touch edited" });
    await queue.answer(await queue.item("touch denied"), "deny Not that one");
    await api.heard("Not that one");
    const idle = await queue.item("Three calls made");
    await eventually(async () => (await net.boss.request("queue.show", { id: idle.id })).excerpt).toContain(
      "touch denied",
    );
    expect(await net.json("actor", "ls")).toHaveLength(1);
    await queue.answer(idle, "That is all");
    await api.heard("That is all");
    await ended;

    expect(["allowed", "asked", "edited", "denied"].filter((file) => existsSync(join(repo, file)))).toEqual([
      "allowed",
      "edited",
    ]);
    expect(await net.json("messages")).toMatchObject([{ state: "delivered" }]);
    await net.actor(idle.actor, "ended");
    expect((await net.json("cost")).total.calls).toBe(5);
  },
);

test.skipIf(!modules)(
  "real Claude Code is costed, held, slotted, watched, and woken after a limit",
  { timeout: 300_000 },
  async () => {
    const net = await startNet({
      config: {
        slots: { heavy: ["sh heavy"] },
        stalls: { toolMinutes: 0.05 },
        usageLimits: { firstWaitSeconds: 2 },
      },
    });
    const [api, repo] = [await startMessagesApi(net), net.repo()];
    net.write(".claude/settings.json", JSON.stringify({ permissions: { allow: ["Bash", "Agent"] } }));
    net.write(join(repo, "heavy"), "until [ -e go ]; do sleep 0.1; done");
    const { env, shows, type } = await startClaude(net, api, repo);
    const claude = await net.actor("app", "fresh");
    const waitsInHook = () => shows("Straw Boss; if this lasts");

    // A pause holds its prompt. Then a heavy command holds a slot, and hangs.
    await net.json("pause");
    api.turns.push(shell("sh heavy"), { say: "Built it" });
    await type("Build");
    await Promise.all([waitsInHook(), net.actor(claude.id, "working")]);
    await net.json("restart");
    await net.watch();
    await net.json("budget", "set", "agent", "app", "--tokens", "10");
    expect(api.requests).toHaveLength(0);
    await net.json("resume");
    await ofChart(net, "slot", "holding");
    expect((await ofChart(net, "stall", "withBoss")).attention.text).toContain("one Bash call");

    // Its budget holds the request after that command.
    net.write(join(repo, "go"), "");
    await Promise.all([ofChart(net, "budget", "exhausted"), net.actor(({ chart }) => chart === "slot", "released")]);
    await waitsInHook();
    await net.json("procs");
    expect(api.requests).toHaveLength(1);
    await net.json("budget", "remove", "agent", "app");
    await shows("Built it");

    const limit = { fail: "slow down", status: 429, headers: { "retry-after": "1" } };
    const subagent = { tool: "Agent", input: { description: "Look", prompt: "Look around" } };
    api.turns.push(limit, limit, limit, limit, subagent, { say: "Went on" }, { say: "Went on" });
    await type("Go on");
    const { id } = await ofChart(net, "limit", "limited");
    await Promise.all([shows("Went on"), net.actor(id, "lifted"), api.heard("<task-id>")]);
    expect(await net.log(id)).toEqual(["created", "due", "hit", "due", "answered"]);
    await net.actor(claude.id, "idle");

    // The sum is Claude Code's own, over two conversations.
    await type("/clear");
    await net.actor(claude.id, "fresh");
    api.turns.push({ say: "Anew" });
    await type("Once more");
    await shows("Anew");
    await type("/exit");
    await net.actor(claude.id, "quit");
    const folder = join(net.home, ".claude/projects", repo.replaceAll("/", "-"));
    const own = () =>
      readdirSync(folder)
        .filter((name) => name.endsWith(".jsonl"))
        .map((name) => readSession(join(folder, name)).findLast(({ type }) => type === "cost-state")?.totalCostUSD);
    await eventually(async () => (await net.json("cost")).total.cost - own()[0] - own()[1]).toBeCloseTo(0, 9);

    api.turns.push(shell(`node ${join(dist, "sb.cjs")} pause`));
    const oneShot = promisify(execFile)(program, ["-p", "Pause the net"], { cwd: repo, env });
    oneShot.child.stdin.end();
    await Promise.all([oneShot, api.heard("you are outside the net")]);
  },
);
