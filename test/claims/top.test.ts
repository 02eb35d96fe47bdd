import { join } from "node:path";
import { expect, test } from "vitest";
import { call, gate, plan } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";

test("sb top draws the net as it changes, fits a narrow terminal, and outlasts the server", async () => {
  const net = await startNet();
  // The shell reports the exit, since tmux prints its own notice without an event to wait on.
  const inShell = ["sh", "-c", '"$@"; echo "exit code $?"; exec cat', "sh"];
  const top = (options) => terminal(net, [...inShell, process.execPath, join(dist, "sb.cjs"), "top"], options);
  const wide = top();
  await wide.shows("No agents yet");
  const inTab = { cwd: net.repo("shop"), env: { STRAW_BOSS_TAB: "checkout" } };
  const lead = await net.pi({ ...inTab, name: "lead" });
  const mate = await net.agent("名前が長いメンバー-with-a-long-name", inTab);
  await mate.request("session.todo", { action: "create", subject: "Tidy up" });
  await mate.request("agent.report", { activity: "working", dialog: "Allow?" });
  const writer = await net.agent("writer", { cwd: net.repo("docs") });
  writer.request("ask", { question: "Which \x1b[2Jtitle?" }).catch(() => {});
  const task = `Look at the cart ${net.model.script(gate())}`;
  await lead.run(net.model.script(plan(), call("subagent", { name: "alpha", agent: "scout", task })));

  await wide.shows(/alpha +scout +● working +\d+s +Look at the cart/);
  await wide.shows(
    /shop +~\/shop *\n├ tower-shop +tower .*\n└ tab checkout *\n {2}├ lead +main +● \w+ .*\n {2}│ └ alpha/,
  );
  expect(await wide.shows(/Which .*title/)).toMatch(/writer +member +◆ needs you .*Which ␛\[2Jtitle/);
  const narrow = top({ columns: 32, rows: 14, env: { NO_COLOR: "1" } });
  await narrow.shows(/alpha[\s\S]*└ 名前.*… *◆ needs you/);

  await net.sb("stop");
  await wide.shows("no server");
  await net.up();
  await wide.shows(/Straw Boss .*agents/);
  wide.keys("q");
  await wide.shows("exit code 0");
});
