import { existsSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { Retention } from "../../actors/retention/retention.ts";
import { dispatch, withPi } from "../fleet/support.ts";
import { counterChart, counters } from "../runtime/counter.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { plan } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { towerNet } from "../tower/real-net.ts";

const day = 86_400_000;

test("age is counted in the days on which the server ran, so a holiday or a wrong clock loses nothing", async () => {
  const { open, clock } = bareRuntime([counterChart]);
  let runtime;
  const start = () => {
    runtime = open();
    const rules = { isNeeded: () => (actor) => actor.id === "needed", clearUp: async () => {} };
    new Retention(runtime, rules, 30).start();
  };
  const pass = async (days, each = day) => {
    for (let count = 0; count < days; count++) {
      clock.advance(each);
      // A sweep takes two ticks for each hundred actors, and nothing tells of its end.
      for (let tick = 0; tick < 12; tick++) await new Promise(setImmediate);
    }
  };
  const end = async (...names) => {
    await counters(runtime, ...names);
    for (const name of names) runtime.ask(counterChart, name, { type: "take", key: `key of ${name}` });
    for (const name of names) runtime.ask(counterChart, name, { type: "end" });
    await runtime.transaction.committed();
  };
  const known = () => runtime.actors.endedAfter(0, 1000).map(({ id }) => id);
  start();
  await counters(runtime, "living");
  await end("needed", ...Array.from({ length: 250 }, (_, index) => `old ${index}`));

  await pass(1, 400 * day);
  await pass(14);
  await end("recent");
  clock.advance(-1000 * day);
  await end("misdated");
  clock.advance(1000 * day);
  start();
  await pass(15);
  expect(known()).toHaveLength(253);

  await pass(1);
  expect(known()).toEqual(["needed", "recent", "misdated"]);
  expect(runtime.actors.holder("key of old 0")).toBeUndefined();
  expect(runtime.actors.all().map(({ id }) => id)).toEqual(["living"]);
  await end("old 0");
});

test("old agents go with their mail and files, and whatever can still be resumed or holds work stays", async () => {
  const net = await startNet({ ...towerNet({ keepDays: 0.00001 }), up: false });
  // Before the first sweep, which could take a folder or a file that is half made.
  const upload = net.write(join(net.paths.state, "uploads", "a-old.png"), "");
  const inUse = net.write(join(net.paths.state, "uploads", "b-read.png"), "");
  utimesSync(inUse, new Date(Date.now() + day), 0);
  const opened = net.write(join(net.paths.state, "agents", "o-opened", "session.jsonl"), "");
  const errors = net.write(join(net.paths.state, "agents", "o-opened", "stderr.log"), "");
  await net.up();
  const cwd = net.repo();
  const database = new DatabaseSync(net.paths.database, { readOnly: true });
  net.onClose(() => database.close());
  const stored = (id) =>
    database
      .prepare(`SELECT 'actor' name FROM actors WHERE id = $id UNION SELECT 'key' FROM keys WHERE actor = $id
        UNION SELECT collection FROM documents WHERE $id IN (key, scope)`)
      .all({ id })
      .map(({ name }) => name);
  // Only the one whose files must go is a real pi. The others leave a conversation, and in a worktree some work.
  const stub = withPi(net, 'while [ "$1" != --session ]; do shift; done; echo {} >> "$2"; [ -d .git ] || touch notes');
  async function family(name, agent, env) {
    const parent = await net.agent(name, { cwd, env });
    await parent.request("session.todo", plan().calls[0].args);
    const child = await dispatch(parent, `${name}-child`, net.model.script(), { agent });
    await net.actor(child.id, "ended");
    return { parent, child, folder: dirname(child.transcript) };
  }
  const [living, working, gone, taken] = await Promise.all([
    family("living", "scout", stub),
    family("working", "worker", stub),
    family("gone", "scout"),
    family("taken", "scout", stub),
  ]);
  await net.agent("resumed", { transcript: taken.child.transcript });
  await taken.parent.request("session.quit", {});
  const outside = await net.agent("outside");
  await net.boss.request("session.leave", { who: outside.id });
  await working.parent.request("session.quit", {});
  await net.boss.request("send", { to: "gone", message: "Please rebase" });
  await gone.parent.request("session.quit", {});
  for (const { line } of [outside, working.parent, gone.parent, taken.parent]) line.close();

  const leftOver = () =>
    [gone.parent, gone.child, taken.child]
      .flatMap(({ id }) => stored(id))
      .concat([gone.folder, upload, errors].filter(existsSync));
  await expect.poll(leftOver, { timeout: 45_000 }).toEqual([]);

  expect([inUse, opened].map(existsSync)).toEqual([true, true]);
  for (const { child } of [living, working, taken]) expect(existsSync(child.transcript)).toBe(true);
  const names = (await net.boss.request("actor.ls", { all: true })).map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["living-child", "working", "working-child", "outside"]));
  expect((await living.parent.request("subagent.list", {})).children).toHaveLength(1);
  const [item, ...others] = (await net.boss.request("queue", {})).filter(({ kind }) => kind === "failed");
  expect([item.text, others]).toEqual([expect.stringMatching(/never read your message:\s+Please rebase/), []]);
  expect(await net.agent("gone", { cwd, sessionId: gone.parent.sessionId })).not.toMatchObject({ id: gone.parent.id });
});
