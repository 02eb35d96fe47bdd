import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { barrier, Depot, usualCheck } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet();

test("whatever stands in the way in the base's checkout is kept, and the train waits and names it", async () => {
  const depot = new Depot(net, { files: { f: "0\n", other: "0\n", ".gitignore": ".env\n" } });
  const start = depot.git("rev-parse", "main");
  const remove = (path) => rmSync(join(depot.repo, path), { recursive: true });
  const waitsFor = async (words) => {
    expect((await depot.wait()).hold.text).toMatch(words);
    expect(depot.git("rev-parse", "main")).toBe(start);
  };
  depot.git("config", "merge.autoStash", "true");
  depot.git("config", "branch.main.mergeOptions", "--squash -s ours");
  depot.write("f", "mine\n");
  depot.write("other", "also mine\n");

  await depot.run({ a: { f: "1\n", ".env": "theirs" } });
  await waitsFor(/stands in the way[\s\S]*\tf\n/);
  expect(depot.read("f")).toBe("mine\n");

  depot.write(".env", "my secret");
  depot.write("f", "0\n");
  await waitsFor(/\.env/);
  expect(depot.read(".env")).toBe("my secret");

  depot.write(".git/refs/heads/main.lock", "");
  remove(".env");
  await waitsFor(/main\.lock/);
  expect(depot.read("f")).toBe("0\n");

  depot.git("bisect", "start");
  remove(".git/refs/heads/main.lock");
  await waitsFor("is bisecting main");

  // This keeps the train out while the test goes from one obstacle to the next.
  depot.write(".env", "");
  depot.git("bisect", "reset");
  depot.git(
    "-c",
    "branch.main.mergeOptions=",
    "merge",
    "--no-ff",
    "--no-commit",
    "--no-autostash",
    ...depot.branches({ side: { side: "" } }),
  );
  await waitsFor("is merging on main");

  depot.git("merge", "--quit");
  depot.git("rm", "-qf", "side");
  const tree = join(net.home, "rebasing");
  depot.git("worktree", "add", "-qf", tree, "main");
  net.git(tree, "-c", "sequence.editor=echo break >", "rebase", "-i", "HEAD");
  await waitsFor(`${tree} is rebasing main`);

  depot.git("worktree", "remove", "-f", tree);
  remove(".env");
  expect((await depot.wait()).states).toEqual({ a: "landed" });
  expect([depot.read("f"), depot.git("status", "--porcelain")]).toEqual(["1\n", "M other"]);
  expect((await depot.request("log")).trains[0].rounds).toBe(1);
});

test("a base that moves during the check is built on again, and a later push does not slip in", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { check: `${check.stop}; ${usualCheck}` });
  await depot.add(depot.branches({ a: { a: "" }, b: { b: "" } }));
  depot.branches({ a: [{ later: "" }, "a"] });
  depot.git("branch", "-D", "b");
  depot.git("gc", "--quiet", "--prune=now");
  check.arm();
  await depot.request("depart");
  await check.reached();

  depot.git("commit", "-q", "--allow-empty", "-m", "By hand");
  const byHand = depot.git("rev-parse", "main");
  await check.open();

  expect((await depot.wait()).states).toEqual({ a: "landed", b: "landed" });
  expect(depot.files()).toEqual(["a", "b"]);
  expect(depot.git("rev-parse", "main~2")).toBe(byHand);
  expect(depot.unchecked()).toEqual([byHand]);
});

test("with a remote the train builds on its base and pushes first, with hooks, and holds when it must", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { name: "my app", base: "master", check: `${check.stop}; ${usualCheck}` });
  const remote = depot.addRemote();
  const tips = () => [depot.git("rev-parse", "master"), net.git(remote, "rev-parse", "master")];
  await depot.add(depot.branches({ "feat/a": { "a file": "" } }));
  check.arm();
  await depot.request("depart");
  await check.reached();
  depot.branches({ teammate: { theirs: "" } });
  depot.git("push", "-q", remote, "teammate:master");
  await check.open();

  expect((await depot.wait()).states).toEqual({ "feat/a": "landed" });
  expect(depot.files()).toEqual(["a file", "theirs"]);
  expect(tips()[0]).toBe(tips()[1]);

  depot.git("commit", "-q", "--allow-empty", "-m", "Unpushed");
  expect((await depot.run({ b: [{ b: "" }, "teammate"] })).hold.cause).toBe("unpushed");
  // The hook comes first, since the held train moves on by itself after the push.
  depot.write(".git/hooks/pre-push", "#!/bin/sh\necho not on Fridays; exit 1\n", { mode: 0o755 });
  depot.git("push", "-q", "--no-verify");
  const before = tips();
  expect((await depot.wait()).hold).toEqual({ cause: "rejected", text: expect.stringContaining("not on Fridays") });

  rmSync(join(depot.repo, ".git/hooks/pre-push"));
  net.write(join(remote, "hooks/pre-receive"), "#!/bin/sh\necho GH006: Protected branch update failed; exit 1\n", {
    mode: 0o755,
  });
  expect((await depot.depart()).hold.text).toContain("sb train init --pull-request");
  expect((await depot.request("init")).notes.join()).toContain("refused for protection");
  expect(tips()).toEqual(before);

  rmSync(join(remote, "hooks/pre-receive"));
  depot.write("b", "mine");
  const lagging = await depot.depart();
  expect([lagging.states.b, lagging.hold.text]).toEqual(["landed", expect.stringContaining("on the remote, but")]);
  rmSync(join(depot.repo, "b"));
  expect((await depot.wait()).hold).toBeUndefined();
  expect(tips()[0]).toBe(tips()[1]);
});

test("a squash keeps its authors, and the branch's next car is merged from its last landed head", async () => {
  const depot = new Depot(net, { squash: true, files: { f: "0\n" } });
  depot.branches({ a: { f: "1\n" } });
  depot.branches({ a: [{ g: "" }, "a"] }, "Bo <bo@example.org>");
  await depot.add(["a", ...depot.branches({ stacked: [{ g: "2" }, "a"] })]);
  await depot.depart();

  expect(depot.git("log", "-1", "--format=%an|%cn|%B", "main~")).toMatch(/^Ada\|Test\|.*Co-authored-by: Bo <bo@/s);
  await expect(depot.add("a")).rejects.toThrow("a has already landed");
  expect((await depot.run({ a: [{ f: "3\n" }, "a"] })).states).toEqual({ a: "landed", stacked: "landed" });
  expect([depot.read("f"), depot.read("g"), depot.git("rev-list", "--count", "main")]).toEqual(["3\n", "2", "4"]);

  // Once the boss has undone a landing, the branch brings all of its work again.
  depot.git("reset", "-q", "--hard", "main~3");
  await depot.run({ a: [{ h: "" }, "a"] });
  expect(depot.files()).toEqual(["f", "g", "h"]);
});
