import { join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";
import { terminal } from "../support/tmux.ts";
import { confirm, report, watchQueue } from "./watch-queue.ts";

test("the terminal view answers with keys, and an arrival never takes the place of the selected item", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const [ada, bob, cy] = await Promise.all(["ada", "bob", "cy"].map((name) => net.agent(name)));
  const store = ada.request("ask", { question: "Which \x1b[2Jstore?", options: ["SQLite", "Postgres"] });
  await report(cy, "idle");
  await queue.until((items) => items.length === 2);
  const view = terminal(net, [process.execPath, join(dist, "sb.cjs"), "queue"]);
  await view.shows(/1 waiting \(1 question\) · 1 idle[\s\S]*> question +\d+s +ada +Which ␛\[2Jstore\?[\s\S]*1-9 pick/);

  const deploy = confirm(bob, "Deploy?");
  await view.shows(/2 waiting[\s\S]* {2}permission .*bob.*\n> question .*ada/);
  view.keys("a", "2");
  expect(await store).toMatchObject({ picks: [["Postgres"]] });

  await view.shows("a allow");
  view.keys("d");
  await view.shows("Deny bob");
  view.type("not on a Friday");
  const push = confirm(ada, "Push?");
  await view.shows(/Push\?[\s\S]*not on a Friday/);
  view.keys("Enter");
  expect(await deploy).toMatchObject({ verdict: "deny", reason: "not on a Friday" });
  expect((await bob.received("not on a Friday")).content).toMatch(/from the boss[\s\S]*"Deploy\?"/);

  await view.shows(/> permission .*ada[\s\S]*a allow/);
  view.keys("s");
  await view.shows(/1 skipped[\s\S]*enter unfold/);
  view.keys("Enter", "n", "r");
  await view.shows("Reply to cy");
  view.type("Write the docs");
  view.keys("Enter");
  await cy.received("Write the docs");

  await view.shows("h show hidden");
  view.keys("h");
  await view.shows("a allow");
  view.keys("a");
  expect(await push).toMatchObject({ verdict: "allow" });
  await view.shows("nobody is stuck");
});
