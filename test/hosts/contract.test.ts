import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist, isIn } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";
import { eventually, startHost } from "./scratch-hosts.ts";
import { standInPis } from "./wrapped-pi.ts";

const nasty = `it's "a" $(touch pwned) \`touch pwned\`; #{pane_id} #(touch pwned) #[x] %s\n\u001b[31m two;`;
const scout = (name, task) => call("subagent", { name, agent: "scout", task });
const holds = ({ messages }, text) => messages.some((message) => message.text.includes(text));

// One story for each host, since every pi that it starts is dear.
test.each(["headless", "tmux", "herdr"])(
  "in %s a main opens with its request word for word, outlasts a stash and the loss of host and server, and closes once idle",
  async (kind) => {
    const net = await startNet({ ...towerNet({ mainModel: "scripted/m2", subagentPanes: { tmux: true } }), up: false });
    const standIn = standInPis(net);
    await net.up();
    const ask = (command, input = {}) => net.boss.request(command, input);
    const repo = net.repo(nasty);
    const host = kind === "headless" ? null : await startHost(net, kind);
    const ownPanes = async () => (await host.panes()).filter(({ space }) => space !== "work");
    const words = ["open", "workspace", repo, "--label", nasty, "--", nasty];
    if (host) await host.run([process.execPath, join(dist, "sb.cjs"), ...words], { cwd: net.home });
    else await net.sb(...words);

    const first = await net.model.request(`from the boss]\n${nasty}\n[sb end`);
    expect(first.model).toBe("m2");
    expect(first.messages.at(-1).text).toMatch(/^\[sb task /);
    const { id, name, workspace } = await net.actor((actor) => actor.position === "main" && isIn(actor, "idle"));
    expect(name).toContain("$(touch pwned)");
    expect((await ask("actor.show", { who: id })).context.cwd).toBe(repo);
    expect((await net.log(id)).filter((event) => event === "promote")).toHaveLength(1);
    if (host)
      expect(await ownPanes()).toMatchObject([{ label: name, space: expect.stringContaining("(touch pwned)") }]);
    expect(await ask("open", { workspace, label: nasty, request: nasty })).toMatchObject({ id, again: true });
    // That a real pi refuses an unknown model needs showing only once.
    const model = host ? "nowhere/none" : "nowhere/at-all";
    await expect(ask("open", { workspace, label: "odd", model })).rejects.toThrow(
      /odd was not opened: .*failed: .*nowhere/s,
    );
    if (host) expect(await ownPanes()).toHaveLength(1);

    await ask("session.duty", { who: id, duty: "standing", reason: "watches" });
    const mate = await standIn(() => ask("open.member", { beside: id, label: "mate" }));
    // In Herdr a pane starts as a tab of its own and then moves, so a quick one joins before it is there.
    const tabOf = async (who) => (await ask("actor.show", { who })).tab;
    const sharingTab = () => net.until(async () => (await tabOf(mate.id)) === (await tabOf(id)));
    await sharingTab();
    expect((await ask("stash", { workspace })).map((closed) => closed.id)).toEqual([id, mate.id]);
    if (host) expect(await ownPanes()).toEqual([]);
    expect(await ask("stash.list")).toHaveLength(2);
    expect(await net.json("pop")).toMatchObject([
      { id, role: "standing", state: "back" },
      { id: mate.id, role: "member", state: "back" },
    ]);
    expect(await ask("stash.list")).toEqual([]);
    await sharingTab();
    expect(await ask("actor.show", { who: id })).toMatchObject({ kind: "standing", workspace });
    await ask("close", { name: "mate" });

    const [quick, slow, resumed, stuck] = [gate(say("The answer is 42")), gate(), gate(), gate()];
    const cutOff = (request) => (holds(request, "First check what state") ? resumed : slow)(request);
    const tasks = [scout("eyes", net.model.script(quick)), scout("slow", net.model.script(cutOff, cutOff))];
    await ask("send", { to: id, message: net.model.script(...tasks, stuck) });
    await Promise.all([stuck.reached, slow.reached]);
    quick.open();
    await net.actor("eyes", "done");
    if (host) {
      // The launcher is still in its turn, so the result is not delivered, and that pane stays too.
      expect((await ownPanes()).map((pane) => pane.tab)).toEqual(Array(3).fill((await host.paneOf(id)).tab));
      expect((await host.panes()).filter(({ focused }) => focused).map(({ space }) => space)).toEqual(["work"]);
    }
    await expect(ask("close.workspace", { workspace })).rejects.toThrow(
      /nothing was closed.*\n.* has a turn\n.* has a queued message\n.* has a subagent/,
    );

    const running = await Promise.all(
      [id, "slow"].map(async (who) => identify((await ask("actor.show", { who })).pid)),
    );
    // Keeps a dying pi from starting the server again.
    net.write(net.paths.stopped, "");
    await net.killServer();
    await host?.crash();
    if (!host) for (const { pid } of running) process.kill(pid, "SIGKILL");
    await eventually(() => running.filter(processes.isAlive)).toEqual([]);
    stuck.open();

    await host?.start();
    await net.up();
    const callsForRestore = async () => (await ask("queue")).some(({ text }) => text.includes(`sb restore ${id}`));
    await net.until(callsForRestore);
    expect((await net.json("restore")).sessions).toMatchObject([{ id, state: "back" }]);
    expect(await callsForRestore()).toBe(false);
    expect(holds(await net.model.request("The answer is 42"), nasty)).toBe(true);
    expect(await ask("actor.show", { who: id })).toMatchObject({ kind: "standing", workspace });
    if (host) await eventually(async () => (await host.paneOf(id)).badge?.duty).toBe("on watch");
    expect((await ask("restore")).sessions).toEqual([]);
    await resumed.reached;
    // Asked for, since the watch may still show the state that it had before its turn.
    await net.until(async () => isIn(await ask("actor.show", { who: id }), "commanding"));
    expect(await ask("close", { name: id })).toMatchObject({ state: "waiting", blockers: ["a subagent"] });
    const last = host && [await host.paneOf(id), await host.paneOf("slow")].flatMap((pane) => pane?.id ?? []);
    resumed.open();
    await net.model.request("slow finished");
    await net.actor(id, "gone.closed");
    if (host) await eventually(async () => (await ownPanes()).filter((pane) => last.includes(pane.id))).toEqual([]);
    expect(readdirSync(net.home, { recursive: true }).filter((path) => path.endsWith("pwned"))).toEqual([]);
    expect(existsSync("/pwned")).toBe(false);
  },
);
