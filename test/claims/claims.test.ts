import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimMachine } from "../../machines/claims/claim.ts";
import { resourcesIn } from "../../src/claims/resolve-resource.ts";
import { startNet } from "../support/net.ts";
import { explore } from "../support/reach.ts";

async function crew(...names) {
  const net = await startNet();
  const repo = net.repo("app", { "src/a.ts": "a", "src/b.ts": "b" });
  const agents = [];
  for (const name of names) {
    const agent = await net.agent(name, { cwd: repo });
    const change = (input) => agent.client.call("claims.change", input, { text: true }).then(({ text }) => text);
    agents.push({
      ...agent,
      claim: (...claim) => change({ claim }),
      release: (...release) => change({ release }),
      change,
    });
  }
  const table = async () =>
    (await net.boss.request("claims", {})).map(({ name, state, resources }) => `${name} ${state} ${resources}`);
  return { net, repo, agents, table };
}

test("every state of the claim chart is reached", () => {
  const check = (waitsFor, cycle = null) => ({ type: "check", waitsFor, facts: { cycle } });
  const events = [check([]), check(["b"]), check(["b"], ["a", "b", "a"]), { type: "holderEnded" }, { type: "revoke" }];
  const input = { id: "c", holder: "a", workspace: null, resources: ["lock:x"] };
  expect(explore(claimMachine, { input, events }).unreached).toEqual([]);
});

test("a clash is queued with its holder named, served in order, and survives a killed server", async () => {
  const { net, repo, agents, table } = await crew("ann", "bob", "cy");
  const [ann, bob, cy] = agents;
  symlinkSync(join(repo, "src"), join(repo, "link"));

  expect(await ann.claim("src/**", "3000")).toContain("You hold src, port:3000");
  expect(await ann.change({ claim: "src/a.ts" })).toContain("You hold src");
  expect(await bob.claim("src2")).toContain("You hold src2");
  expect(await bob.claim("link/a.ts", "lock:DB")).toContain("src/a.ts, lock:db is taken by ann. You are queued");
  expect(await cy.change({ claim: '["lock:db"]' })).toContain("taken by bob");
  await expect(ann.release("src/a.ts")).rejects.toThrow("Claimed: src, port:3000");
  await expect(ann.claim("port:99999")).rejects.toThrow("is no port");

  expect(await ann.release("src")).toBe("Released src.");
  await bob.received("You now hold what you waited for: src/a.ts, lock:db");
  const before = ["ann held port:3000", "bob held src2", "bob held src/a.ts,lock:db", "cy waiting lock:db"];
  expect(await table()).toEqual(before);

  await net.killServer();
  await net.up();
  expect((await table()).sort()).toEqual(before.toSorted());
  await net.boss.request("session.leave", { who: "bob" });
  expect((await table()).sort()).toEqual(["ann held port:3000", "cy held lock:db"]);
  expect(net.model.requests).toEqual([]);
});

test("a ring of waiters is refused at once, a waiter is overtaken by the one it waits for, and a grant that closes a ring ends the wait in it", async () => {
  const { agents, table } = await crew("ann", "bob", "cy");
  const [ann, bob, cy] = agents;
  await Promise.all([ann.claim("lock:a"), bob.claim("lock:b"), cy.claim("lock:c")]);
  await ann.claim("lock:b", "lock:free");
  await bob.claim("lock:c");

  await expect(cy.claim("lock:a")).rejects.toThrow("deadlock (cy → ann → bob → cy)");
  expect(await cy.claim("lock:free")).toContain("You hold");

  // Once cy lets go, bob has both, and nobody is left in a ring.
  await cy.release("all");
  await bob.release("all");
  expect(await table()).toEqual(["ann held lock:a", "ann held lock:b,lock:free"]);

  await ann.release("lock:b", "lock:free");
  await cy.claim("lock:z");
  await bob.claim("lock:z");
  await bob.claim("lock:a");
  await ann.claim("lock:z");
  await cy.release("lock:z");
  await ann.received("Your wait became a deadlock");
  expect(await table()).toEqual(["ann held lock:a", "bob held lock:z", "bob waiting lock:a"]);
});

test("sb claims as the agent whose shell it is, across worktrees, and fails until the claim is granted", async () => {
  const { net, repo, agents } = await crew("ann", "bob");
  const worktree = join(net.home, "wt");
  net.git(repo, "worktree", "add", "-q", worktree);
  const asBob = { cwd: join(worktree, "src"), env: { STRAW_BOSS_TOKEN: agents[1].token } };
  await agents[0].claim("src/a.ts");

  // Nothing would tell the boss of a grant, so the boss stays in line only while a command waits.
  const [what, holders] = [
    [join(repo, "src")],
    async () => (await net.boss.request("claims", {})).map(({ name }) => name),
  ];
  await expect(net.boss.request("claims.take", { what })).rejects.toThrow("taken by ann. To wait for it, add --wait");
  expect(await holders()).toEqual(["ann"]);
  const interrupt = new AbortController();
  const given = net.boss.request("claims.take", { what, wait: true }, { signal: interrupt.signal }).catch(() => {});
  await expect.poll(holders).toHaveLength(2);
  interrupt.abort();
  await given;
  await expect.poll(holders).toEqual(["ann"]);

  expect(await net.sb("claim", "a.ts", asBob)).toMatchObject({ code: 1, stderr: expect.stringContaining("by ann") });
  expect((await net.sb("claims")).stdout).toMatch(/ann +holds .*src\/a.ts.*\nbob +waits for ann/);
  expect((await net.sb("claims", "release", "--who", "ann", asBob)).stderr).toContain("only the boss");

  const waiting = net.sb("claim", "a.ts", "--wait", asBob);
  const [held] = await net.boss.request("claims", {});
  await net.boss.request("actor.send", { who: held.id, event: "revoke" });
  expect(await waiting).toMatchObject({ code: 0, stdout: expect.stringContaining("You hold src/a.ts") });
  await agents[0].received("The boss took this claim from you: src/a.ts");

  expect(await agents[0].claim("docs/{a,b}.md", "app/[id]/page.ts")).toContain("You hold docs, app/[id]/page.ts");
  expect(await agents[0].request("claims.release", { what: ["all"] })).toEqual({
    released: ["docs", "app/[id]/page.ts"],
  });

  const sentence = "I'll edit `src/a.ts`, src/new.ts and/or restart localhost:3000 under lock:db. See v1.2, e.g. now.";
  expect(await resourcesIn(sentence, repo)).toEqual([`${repo}/src/a.ts`, `${repo}/src/new.ts`, "port:3000", "lock:db"]);
});
