import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";
import { eventually, startHost } from "./scratch-hosts.ts";

const nasty = `it's "a" $(touch pwned) \`touch pwned\`; #{pane_id} #(touch pwned) #[x] %s\n\u001b[31m two;`;
const scout = (task) => call("subagent", { name: "eyes", agent: "scout", task });
const holds = ({ messages }, text) => messages.some((message) => message.text.includes(text));

/** A net whose workspace was made by `sb open workspace`, typed in the host, with the main `lead` in it. */
async function openedNet(kind, { folder = "app", request = [] } = {}) {
  const net = await startNet(towerNet({ mainModel: "scripted/m2", subagentPanes: { tmux: true } }));
  const repo = net.repo(folder);
  const words = ["open", "workspace", repo, "--label", "lead", "--", ...request];
  const host = kind === "headless" ? null : await startHost(net, kind);
  if (host) await host.run([process.execPath, join(dist, "sb.cjs"), ...words], { cwd: net.home });
  else await net.sb(...words);
  return { net, repo, host, lead: await net.actor("lead", "main") };
}

describe.each(["headless", "tmux", "herdr"])("in %s", (kind) => {
  test("mains open with their request word for word, work beside their subagents, and close once idle", async () => {
    const { net, repo, host, lead } = await openedNet(kind, { folder: nasty, request: [nasty] });
    const first = await net.model.request(`from the boss]\n${nasty}\n[sb end`);
    expect(first.model).toBe("m2");
    expect(first.messages.at(-1).text).toMatch(/^\[sb task /);
    expect((await net.json("actor", "show", "lead")).context.cwd).toBe(repo);
    expect((await net.log("lead")).filter((event) => event === "promote")).toHaveLength(1);

    const looking = gate(say("Seen it"));
    const reading = gate();
    const order = [
      "open",
      "-w",
      lead.workspace,
      "--label",
      nasty,
      net.model.script(scout(net.model.script(looking)), reading),
    ];
    const opened = await net.json(...order);
    expect(opened).toMatchObject({ state: "open", again: false, name: expect.stringContaining("$(touch pwned)") });
    expect(await net.json(...order)).toMatchObject({ id: opened.id, again: true });
    await Promise.all([looking.reached, reading.reached]);
    const second = await net.actor(opened.id, "main");
    expect(second.tab).not.toBe(lead.tab);
    expect(second.workspace).toBe(lead.workspace);
    const [own, child] = host ? [await host.paneOf(opened.id), await host.paneOf("eyes")] : [];
    if (host) {
      expect(own).toMatchObject({ label: opened.name, space: "lead" });
      expect(child.tab).toBe(own.tab);
      expect((await host.panes()).filter(({ focused }) => focused).map(({ space }) => space)).toEqual(["work"]);
    }

    const refused = await net.sb("close", "workspace", lead.workspace);
    expect(refused.stderr).toMatch(/nothing was closed.*\n.* has a turn\n.* has a subagent/);
    expect(await net.json("close", opened.id)).toMatchObject({ state: "waiting", blockers: ["a turn", "a subagent"] });
    looking.open();
    await net.actor("eyes", "done");
    // Its launcher is still in its turn, so the result is not delivered yet.
    if (host) expect((await host.panes()).map(({ id }) => id)).toContain(child.id);
    reading.open();
    await net.actor(opened.id, "gone.closed");
    await net.model.request("Seen it");
    if (host) await eventually(async () => (await host.panes()).filter(({ tab }) => tab === own.tab)).toEqual([]);
    expect(net.views.get(lead.id).ended).toBe(false);
    expect(readdirSync(net.home, { recursive: true }).filter((path) => path.endsWith("pwned"))).toEqual([]);
    expect(existsSync("/pwned")).toBe(false);

    const failed = await net.sb("open", "-w", lead.workspace, "--label", "odd", "--model", "nowhere/none");
    expect(failed).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/odd was not opened: .*failed: .*nowhere/s),
    });
    if (host) expect((await host.panes()).filter(({ space }) => space === "lead")).toHaveLength(1);
  });

  test("a stash, and the loss of host and server together, give back roles, conversations and results", async () => {
    const { net, host, lead } = await openedNet(kind, { request: ["Remember the word quince."] });
    await net.actor("lead", "idle");
    await net.json("duty", "standing", "watches", "--who", "lead");
    const mate = await net.json("open", "member", "--beside", "lead", "--label", "mate");

    expect((await net.json("stash", lead.workspace)).map(({ name }) => name)).toEqual(["lead", "mate"]);
    if (host) expect((await host.panes()).filter(({ space }) => space === "lead")).toEqual([]);
    expect(await net.json("stash", "list")).toHaveLength(2);
    expect((await net.json("pop")).map(({ id, role, state }) => [id, role, state])).toEqual([
      [lead.id, "standing", "back"],
      [mate.id, "member", "back"],
    ]);
    expect(await net.json("stash", "list")).toEqual([]);
    const popped = await net.json("actor", "show", lead.id);
    expect(popped).toMatchObject({
      kind: "standing",
      workspace: lead.workspace,
      tab: (await net.json("actor", "show", mate.id)).tab,
    });
    await net.json("close", "mate");

    const [quick, slow, stuck] = [gate(say("The answer is 42")), gate(), gate()];
    const cutOff = call("subagent", { name: "slow", agent: "scout", task: net.model.script(slow) });
    await net.json("send", "lead", net.model.script(scout(net.model.script(quick)), cutOff, stuck));
    await Promise.all([stuck.reached, slow.reached]);
    quick.open();
    await net.actor("eyes", "done");
    const running = [...net.views.values()].flatMap(({ pid }) => (pid && identify(pid)) || []);
    // Keeps a dying pi from starting the server again.
    net.write(net.paths.stopped, "");
    await net.killServer();
    await host?.crash();
    if (!host) for (const { pid } of running) process.kill(pid, "SIGKILL");
    await eventually(() => running.filter(processes.isAlive)).toEqual([]);
    stuck.open();
    slow.open();

    await host?.start();
    await net.up();
    await net.actor("lead", "gone.died");
    expect((await net.json("restore")).sessions).toMatchObject([{ id: lead.id, state: "back" }]);
    const told = await net.model.request("The answer is 42");
    expect(holds(told, "quince")).toBe(true);
    expect(await net.json("actor", "show", lead.id)).toMatchObject({ kind: "standing", workspace: lead.workspace });
    await net.model.request((request) => holds(request, "First check what state") && !holds(request, "quince"));
    await net.model.request("slow finished");
    if (host) await eventually(async () => (await host.paneOf("lead")).badge?.duty).toBe("on watch");
    expect((await net.json("restore")).sessions).toEqual([]);
  });
});
