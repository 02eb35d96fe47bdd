import { describe, expect, test } from "vitest";
import { call, gate, say, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { isIn } from "../support/test-net.ts";
import { towerNet } from "../tower/real-net.ts";
import { eventually, startHost } from "./scratch-hosts.ts";

const asksFirst = `export default (pi) => pi.registerCommand("ask", { handler: (_, { ui }) => ui.confirm("Sure?", "") });`;

describe.each(["tmux", "herdr"])("in %s", (kind) => {
  test("pis find their tab, follow their pane, are typed into only there, and outlast a silent host", async () => {
    const net = await startNet(towerNet());
    const cwd = net.repo();
    const host = await startHost(net, kind);
    // Asked for, since the watch can lag behind a reply.
    const shown = (who) => net.boss.request("actor.show", { who });
    const one = await host.pi("one", { cwd });
    const [two, far] = await Promise.all([
      host.pi("two", { cwd, beside: one.pane }),
      host.pi("far", { cwd, args: ["--extension", net.write("ask.js", asksFirst)] }),
    ]);
    // It has only inherited a pane's variables.
    const env = kind === "tmux" ? { TMUX: `${host.socket},1,0`, TMUX_PANE: "%0" } : {};
    const plain = await net.agent("plain", { cwd, env });
    expect([two.tab === one.tab, far.tab === one.tab, far.workspace]).toEqual([true, false, `${cwd}//${kind}:work`]);
    expect(await shown(plain.id)).toMatchObject({ workspace: cwd, tab: plain.id });
    expect(await net.boss.request("pane.show", { who: "plain" })).toBeNull();

    const todo = call("todo", { action: "create", subject: "Fix #[it] $(now)" });
    const starts = [one, two, far].map(() => gate(together(call("boss_promote"), todo)));
    const ends = starts.map(() => gate(say("Settled")));
    for (const [index, { id }] of [one, two, far].entries())
      await net.boss.request("pane.type", {
        who: id,
        text: `${net.model.script(starts[index], ends[index])}\u0003\nend`,
      });
    const [typed] = await Promise.all(starts.map(({ reached }) => reached));
    expect(typed.messages.at(-1).text).toMatch(/^<script \d>\nend$/);
    for (const step of [...starts, ...ends]) step.open();
    const [main, member] = (await Promise.all([one, two].map(({ id }) => net.actor(id, "idle")))).sort((a, b) =>
      a.position.localeCompare(b.position),
    );
    expect([main.position, member.position, (await net.actor("far", "idle")).position]).toEqual([
      "main",
      "member",
      "main",
    ]);
    await eventually(async () => (await host.paneOf(main.id)).badge).toEqual({
      ...{ name: main.name, role: "main", duty: "coordinator" },
      task: kind === "tmux" ? "Fix ##[it] $(now)" : "Fix #[it] $(now)",
    });
    if (kind === "herdr") {
      const ordered = async () =>
        (await host.panes()).filter(({ order }) => order).sort((a, b) => (a.order < b.order ? -1 : 1));
      await eventually(async () => (await ordered()).map(({ badge }) => badge.name).join()).toContain(
        `${main.name},${member.name}`,
      );
    }

    const screens = [];
    const watching = new AbortController();
    net.boss
      .request("pane.watch", { who: "far" }, { onItem: ({ text }) => screens.push(text), signal: watching.signal })
      .catch(() => {});
    await net.boss.request("pane.type", { who: "far", text: "/ask" });
    await eventually(() => screens.at(-1)).toContain("Sure?");
    await eventually(async () => (await host.paneOf("far")).blocked).toBe(true);
    await net.boss.request("pane.keys", { who: "far", data: "\r" });
    await eventually(async () => (await host.paneOf("far")).blocked).toBe(false);
    watching.abort();
    expect((await host.paneOf("far")).focused).toBe(false);
    await net.boss.request("pane.focus", { who: "far" });
    expect((await host.paneOf("far")).focused).toBe(true);

    if (kind === "tmux") {
      const { id: pane } = await host.paneOf(main.id);
      for (const tab of [far.tab, one.tab]) {
        host.tmux("swap-pane", "-d", "-s", pane, "-t", far.pane);
        await net.actor((actor) => actor.id === main.id && actor.tab === tab);
      }
      for (const { id } of [main, far]) expect((await shown(id)).position).toBe("main");
    }

    // Herdr gives the pane another id there, and pi's variables keep the old one.
    const away = { position: "main", workspace: `${cwd}//${kind}:away` };
    await host.move(far.pane, await host.newSpace("away"));
    await net.actor((actor) => actor.id === far.id && actor.workspace === away.workspace);
    await net.boss.request("pane.type", { who: "far", text: "/new" });
    await net.until(async () => (await net.log(far.id)).includes("connected"));
    expect(await shown("far")).toMatchObject(away);
    expect((await host.paneOf("far")).space).toBe("away");

    host.freeze();
    await net.json("restart");
    await net.watch();
    const reconnected = async (id) =>
      (await net.log(id)).filter((event) => event === "connected").length > (id === far.id ? 1 : 0);
    const inPane = kind === "tmux" ? env : { HERDR_SOCKET_PATH: host.socket, HERDR_PANE_ID: one.pane };
    const [opened] = await Promise.all([
      net.sb("open", "member", { cwd, env: inPane }),
      ...[one, two, far].map(({ id }) => net.until(() => reconnected(id))),
    ]);
    expect(opened.stderr).toContain("too slow to say which workspace you are in");
    expect(await shown(main.id)).toMatchObject({
      position: "main",
      tab: one.tab,
      workspace: one.workspace,
      ended: false,
    });
    host.thaw();

    await host.move((await host.paneOf("far")).id, one.pane);
    await net.actor((actor) => actor.id === far.id && actor.tab === one.tab && isIn(actor, "member"));
    expect((await shown(far.id)).workspace).toBe(one.workspace);
    far.pane = (await host.paneOf("far")).id;

    await host.kill((await host.paneOf(member.id)).id);
    await net.actor(member.id, "gone.died");
    expect((await net.sb("pane", "type", member.id, "rm -rf .")).stderr).toContain("is in no tmux or Herdr pane");
    for (const { id } of [main, far]) expect(isIn(await shown(id), "online")).toBe(true);

    await net.boss.request("session.rename", { name: "boss's own", who: main.id });
    await net.boss.request("close", { name: "far" });
    await eventually(async () => (await host.panes()).find(({ id }) => id === far.pane)).toMatchObject({ badge: null });
    expect((await host.paneOf(main.id)).label).not.toBe("boss's own");
    await net.json("close", "tab", main.id);
    expect((await host.panes()).filter(({ id }) => [one.pane, two.pane, far.pane].includes(id))).toMatchObject([
      { id: far.pane },
    ]);
  });
});
