import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test } from "vitest";
import { barrier, Depot, linesOf, usualCheck } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();

const net = sharedNet();
net.env.PATH = `${join(net.home, "bin")}:${net.env.PATH}`;

/** This `git` stops just before or after the command that the trap names, and never answers. */
const trap = barrier(net);
const trappedGit = `#!/bin/sh
[ -e "$HOME/trap" ] && read when word < "$HOME/trap" && case " $* " in *" $word "*)
  rm "$HOME/trap"
  [ $when = after ] && "${realGit}" "$@" > /dev/null 2>&1
  ${trap.stop}; exit 1;;
esac
exec "${realGit}" "$@"
`;

test.each([
  ["a checkout", ["after add", "after merge-tree", "before version", "before merge", "after merge"]],
  ["a remote, squashed", ["before push", "after push", "before merge", "before update-ref"]],
])("killed at each step of landing on %s, the train carries on and lands each car once", async (route, steps) => {
  const squash = route !== "a checkout";
  const depot = new Depot(net, { squash, check: `git version; ${usualCheck}` });
  if (squash) depot.addRemote();
  const author = await net.agent("author", { cwd: depot.repo });
  await author.request("train.add", {
    branches: depot.branches({ gone: { gone: "" }, good: { good: "" }, bad: { bad: "" } }),
  });
  await depot.request("withdraw", { branch: "gone" });
  const wrapper = net.write("bin/git", trappedGit, { mode: 0o755 });
  onTestFinished(() => rmSync(wrapper));

  for (const step of steps) {
    net.write("trap", `${step}\n`);
    trap.arm();
    await (step === steps[0] ? depot.request("depart") : net.up());
    await trap.reached();
    await net.killServer();
    // A check has ended with its server.
    if (step !== "before version") await trap.open();
  }
  await net.up();

  expect((await depot.wait()).states).toEqual({ good: "landed", bad: "dropped", gone: "withdrawn" });
  expect(depot.files()).toEqual(["good"]);
  expect(depot.git("rev-list", "--count", "--first-parent", "main")).toBe("2");
  expect(depot.unchecked()).toEqual([]);
  expect(depot.git("status", "--porcelain")).toBe("");
  if (squash) expect(net.git(depot.remote, "rev-parse", "main")).toBe(depot.git("rev-parse", "main"));
  const { messages, received } = await net.agent("author", { cwd: depot.repo, sessionId: author.sessionId });
  await received("bad (");
  expect(messages.filter(({ content }) => content.includes("\ngood ("))).toHaveLength(1);
});

test("a car withdrawn during its check never lands, though the server dies at once", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { check: `${check.stop}; ${usualCheck}` });
  await depot.add(depot.branches({ a: { a: "" }, b: { b: "" }, c: [{ c: "" }, "b"] }));
  check.arm();
  await depot.request("depart");
  await check.reached();

  await depot.request("withdraw", { branch: "b" });
  await net.killServer();
  await net.up();

  expect((await depot.wait()).states).toEqual({ a: "landed", b: "withdrawn", c: "dropped" });
  expect(depot.files()).toEqual(["a"]);
});

test("a train outlasts a trim of its checks' records, during a check and while the server is down", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { check: `${check.stop}; ${usualCheck}` });
  const trim = () => {
    const database = new DatabaseSync(net.paths.database, { timeout: 60_000 });
    expect(database.prepare("DELETE FROM documents WHERE collection = 'train-check'").run().changes).toBeGreaterThan(0);
    database.close();
  };
  await depot.add(depot.branches({ good: { good: "" }, bad: { bad: "" } }));
  check.arm();
  await depot.request("depart");
  await check.reached();
  trim();
  check.arm();
  await check.open();
  await check.reached();
  await net.killServer();
  trim();
  await net.up();

  const { states, trains } = await depot.wait();
  expect(states).toEqual({ good: "landed", bad: "dropped" });
  expect(trains[0].checks.map(({ outcome }) => outcome).slice(0, 2)).toEqual(["cutShort", "passed"]);
});

test("a car cannot be withdrawn while a killed server's merge may still land it", async () => {
  const merge = barrier(net);
  const depot = new Depot(net, { files: { ".gitattributes": "a filter=slow\n" } });
  depot.git("config", "filter.slow.smudge", `if [ -d .git ]; then ${merge.stop}; fi; cat`);
  await depot.add(depot.branches({ a: { a: "a" } }));
  merge.arm();
  await depot.request("depart");
  await merge.reached();
  await net.killServer();
  await net.up();
  await depot.wait();

  await expect(depot.request("withdraw", { branch: "a" })).rejects.toThrow("may have landed");

  await merge.open();
  await depot.train("ended");
  expect(depot.files()).toEqual(["a"]);
});

test("a deploy that a crash cuts off is not repeated, and the next one needs the boss", async () => {
  const deploy = barrier(net);
  const run = `echo $STRAW_BOSS_COMMIT >> "$HOME/deploys"; ${deploy.stop}`;
  const depot = new Depot(net, { deploy: { run, approve: false } });
  await depot.add(depot.branches({ a: { a: "" } }));
  deploy.arm();
  await depot.request("depart");
  await deploy.reached();

  await net.killServer();
  await net.up();
  await deploy.open();

  const first = await depot.train("deploying.unsettled");
  expect(first.attention.text).toContain("The server restarted");
  await depot.run({ b: { b: "" } });
  const second = await depot.train("deploying.approval");
  expect(linesOf(join(net.home, "deploys"))).toHaveLength(1);
  await net.boss.request("actor.send", { who: second.id, event: "deploy" });
  await net.actor(second.id, "deployed");
  await net.actor(first.id, "arrived");
  expect(linesOf(join(net.home, "deploys"))).toEqual(depot.git("rev-parse", "main~", "main").split("\n"));
});
