import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { projectOf } from "../../src/git/locate-repository.ts";
import { barrier, Depot, linesOf } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet();

test("a program that a hook leaves running does not hold up the landing", async () => {
  const depot = new Depot(net);
  const pids = join(net.home, "daemons");
  onTestFinished(() => {
    for (const pid of linesOf(pids)) process.kill(Number(pid));
  });
  depot.addRemote();
  for (const hook of ["pre-push", "post-merge"])
    depot.write(`.git/hooks/${hook}`, `#!/bin/sh\nsleep 600 &\necho $! >> "${pids}"\n`, { mode: 0o755 });

  expect((await depot.run({ a: { a: "" } })).states).toEqual({ a: "landed" });
  expect(linesOf(pids)).toHaveLength(2);
});

test("a car that puts a file where a submodule was waits until the submodule's folder is empty", async () => {
  const depot = new Depot(net);
  const gitlink = `160000,${depot.git("rev-parse", "main")}`;
  for (const path of ["lib", "vendor/lib"]) depot.git("update-index", "--add", "--cacheinfo", `${gitlink},${path}`);
  depot.git("commit", "-qm", "Add two submodules");
  depot.branches({ a: { lib: "a file", "vendor/lib": null, vendor: "a file" } });
  for (const path of ["lib", "vendor/lib"]) depot.write(`${path}/notes`, "mine");
  await depot.add("a");
  await depot.request("depart");

  for (const path of ["lib", "vendor/lib"]) {
    expect((await depot.wait()).hold.text).toContain(`the submodule ${path} `);
    expect(depot.read(`${path}/notes`)).toBe("mine");
    rmSync(join(depot.repo, path, "notes"));
  }
  expect((await depot.wait()).states).toEqual({ a: "landed" });
});

test("a folder that a car replaces keeps what git would delete unasked: a staged file, a repository", async () => {
  const depot = new Depot(net, { files: { "docs/old": "", "lib/old": "" } });
  depot.write("docs/new", "mine");
  depot.git("add", "docs/new");
  depot.git("init", "-q", "lib");
  const { hold } = await depot.run({ a: { "docs/old": null, docs: "a file", "lib/old": null, lib: "a file" } });

  expect([hold.text, depot.read("docs/new")]).toEqual([expect.stringContaining("delete docs/new"), "mine"]);
  depot.git("rm", "-qf", "docs/new");
  expect((await depot.wait()).hold.text).toContain("delete lib/.git/");
  renameSync(join(depot.repo, "lib/.git"), join(net.home, "lib.git"));
  expect((await depot.wait()).states).toEqual({ a: "landed" });
});

test("a car does not bring back what was taken off the base while it waited, unless it is queued again", async () => {
  const depot = new Depot(net);
  depot.branches({ older: { older: "" } });
  depot.write("secret", "");
  depot.git("add", "secret");
  depot.git("commit", "-qm", "Oops");
  await depot.add(["older", ...depot.branches({ newer: { newer: "" } })]);
  depot.git("reset", "-q", "--hard", "main~");

  const { states, car } = await depot.depart();
  expect([states, depot.files()]).toEqual([{ older: "landed", newer: "dropped" }, ["older"]]);
  expect(car.newer.reason).toContain("which main no longer has");
  await depot.add("newer");
  expect((await depot.depart()).states.newer).toBe("landed");
});

test("a car still rides when the base has since had commits from a clock that is years behind", async () => {
  const depot = new Depot(net);
  await depot.add(depot.branches({ a: { a: "" } }));
  const line = Array.from({ length: 9 }, (_, n) => [`old-${n}`, [{ old: `${n}` }, n ? `old-${n - 1}` : "main"]]);
  depot.git("merge", "-q", depot.branches(Object.fromEntries(line)).at(-1));

  expect((await depot.depart()).states).toEqual({ a: "landed" });
});

test("a warm slot has the files of a fresh checkout also after a car changes their attributes", async () => {
  const depot = new Depot(net, { files: { f: "0\n" }, check: 'test "$(cat f)" = 0' });

  expect((await depot.run({ crlf: { ".gitattributes": "* text eol=crlf\n" } })).states).toEqual({ crlf: "dropped" });
});

test("a car whose commit the repository has lost is dropped, and keeps no other from landing", async () => {
  const depot = new Depot(net);
  const [{ id }] = await depot.add(depot.branches({ lost: { lost: "" } }));
  for (const ref of ["refs/heads/lost", `refs/straw-boss/cars/${id}`]) depot.git("update-ref", "-d", ref);
  depot.git("prune");

  const { states, car } = await depot.run({ a: { a: "" } });
  expect([states, car.lost.reason]).toEqual([
    { lost: "dropped", a: "landed" },
    expect.stringContaining("no longer has"),
  ]);
});

test("a fresh clone during the check takes the commit that passes, so the train merges what is left again", async () => {
  const check = barrier(net);
  const depot = new Depot(net, { check: check.stop });
  depot.addRemote();
  await depot.add(depot.branches({ pushed: { a: "" }, lost: { b: "" } }));
  depot.git("push", "-q", "origin", "pushed");
  check.arm();
  await depot.request("depart");
  await check.reached();
  rmSync(depot.repo, { recursive: true });
  net.git(net.home, "clone", "-q", depot.remote, depot.repo);
  await check.open();
  expect((await depot.wait()).states).toEqual({ pushed: "landed", lost: "dropped" });
});

test("a check has the environment of the newest pi or order, and not that of a look or of an old pi that returns", async () => {
  const depot = new Depot(net, { check: 'echo "$KEY" >> "$HOME/keys"' });
  const cwd = depot.repo;
  const newer = await net.agent("newer", { cwd, env: { KEY: "newer" }, startedAt: 2 });
  await net.agent("older", { cwd, env: { KEY: "older" }, startedAt: 1 });
  await net.json("status", { cwd, env: { KEY: "cron" } });
  await newer.request("train.add", { branches: depot.branches({ a: { a: "" } }) });
  await depot.depart();
  await net.json("train", "add", ...depot.branches({ b: { b: "" } }), { cwd, env: { KEY: "shell" } });
  await depot.depart();
  await net.json("gui", { cwd, env: { KEY: "page" } });
  await newer.request("train.add", { branches: depot.branches({ c: { c: "" } }) });
  await depot.depart();
  expect(linesOf(join(net.home, "keys"))).toEqual(["newer", "shell", "page"]);
});

test("nothing is cleaned where git would take another folder for a slot's files", async () => {
  const depot = new Depot(net);
  depot.write("untracked", "mine");
  depot.git("config", "core.worktree", depot.repo);
  depot.git("config", "extensions.worktreeConfig", "true");

  const { hold } = await depot.run({ a: { a: "" } });
  expect([depot.read("untracked"), hold.text]).toEqual(["mine", expect.stringContaining("move core.worktree")]);
});

test("a base that is only another name for a branch is refused, and init takes the branch itself", async () => {
  const depot = new Depot(net, { base: "master" });
  depot.git("symbolic-ref", "refs/heads/main", "refs/heads/master");
  await expect(depot.request("init", { base: "main" })).rejects.toThrow("main is another name for master");
  depot.setRules({ base: undefined });
  expect(await depot.request("init")).toMatchObject({ base: "master" });
});

test("a base that tracks a remote branch of another name stays local", async () => {
  const depot = new Depot(net);
  const remote = depot.addRemote();
  depot.git("checkout", "-qb", "next", "origin/main");
  await depot.request("init", { base: "next" });

  expect((await depot.run({ a: { a: "" } })).states).toEqual({ a: "landed" });
  expect([depot.files("next"), net.git(remote, "branch")]).toEqual([["a"], "* main"]);
});

test("a landing that is undone on the remote, while the local base lags, is not pushed again or deployed", async () => {
  const depot = new Depot(net, { deploy: { run: "true", approve: false } });
  const remote = depot.addRemote();
  const start = depot.git("rev-parse", "main");
  depot.write("a", "mine");
  expect((await depot.run({ a: { a: "" } })).hold.text).toContain("on the remote, but");

  net.git(remote, "update-ref", "refs/heads/main", start);

  expect((await depot.train("deploying.unsettled")).attention.text).toContain("is no longer on main");
  expect(net.git(remote, "rev-parse", "main")).toBe(start);
});

test("a worktree belongs to its checkout also where that is a submodule, or only points to a bare repository", async () => {
  const [library, app, hub] = [net.repo("library"), net.repo("outer"), join(net.home, "hub")];
  net.git(app, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "the lib");
  net.git(net.home, "clone", "-q", "--bare", library, "hub/.bare");
  net.write("hub/.git", "gitdir: ./.bare\n");

  for (const top of [join(app, "the lib"), hub]) {
    net.git(top, "worktree", "add", "-q", "--detach", `${top}-linked`);
    expect([await projectOf(top), await projectOf(`${top}-linked`)]).toEqual([top, top]);
  }
});

test("a checkout on a branch without commits leaves the base's rules in force", async () => {
  const depot = new Depot(net);
  depot.git("checkout", "-q", "--orphan", "pages");

  expect((await depot.run({ "a/b'$(x)é": { a: "" } })).states).toEqual({ "a/b'$(x)é": "landed" });
});
