import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, startHost } from "../hosts/scratch-hosts.ts";
import { call, gate, say, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";
import { main, towerNet, userText } from "./real-net.ts";

test("the standing pane shows the queue, open questions and the run as it goes, and takes a paste as one message", async () => {
  const net = await startNet(towerNet());
  const cwd = net.repo();
  const lead = await main(net, "lead", cwd);
  const pane = terminal(net, [process.execPath, join(dist, "sb.cjs"), "tower"], { cwd });
  await pane.shows(/^(?=.*lead[^\n]*main).*tower-app +idle/s);

  const last = gate(
    together(call("tower_reply", { to: "lead", message: "4000" }), call("tower_done", { note: "Gave out 4000" })),
  );
  const script = net.model.script(call("read", { path: "README.md" }), last);
  await lead.request("tower.call", { reply: true, message: `Which \x1b[2Jport? ${script}` });
  await pane.shows(/handling events.*running · lead \(blocked\): Which.*owes lead a reply.*● read.*│ # App/s);

  pane.type(`\x1b[200~First line\rSecond line ${net.model.script(say("Got both."))}\x1b[201~`);
  await pane.shows("Second line");
  pane.keys("Enter");
  await pane.shows("waiting · the boss");
  last.open();
  await pane.shows(/^(?=.*Got both\.).*run done: Gave out 4000/s);
  expect(userText(net.model.requests.at(-1))).toContain("from the boss]\nFirst line\nSecond line");
});

test.for([
  ["herdr", []],
  ["tmux", ["--pane"]],
])("in %s, sb tower %j opens the standing pane once, as a tab without the focus", async ([kind, flags]) => {
  const net = await startNet(towerNet({ towerPane: true }));
  const cwd = net.repo();
  const host = await startHost(net, kind);
  await host.run([process.execPath, join(dist, "sb.cjs"), "memory", "add", "Be brief"], { cwd });
  const { id } = await net.actor(({ position }) => position === "tower");
  const panes = async () => (await host.panes()).filter(({ label }) => label === "tower");
  if (kind === "tmux") expect(await panes()).toEqual([]);

  await Promise.all([1, 2].map(() => net.json("tower", "-w", id, ...flags)));

  await eventually(panes).toMatchObject([{ focused: false }]);
  const [pane] = await panes();
  if (kind === "tmux") await eventually(() => host.tmux("capture-pane", "-p", "-t", pane.id)).toContain("Enter sends");
});
