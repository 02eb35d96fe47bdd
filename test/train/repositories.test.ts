import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Depot, linesOf } from "./depot.ts";
import { sharedNet } from "./shared-net.ts";

const net = sharedNet();

test("a slot holds the candidate and the caches alone, and is set up again when a lock file changes", async () => {
  const depot = new Depot(net, {
    files: { ".gitignore": "deps\nout\n", "deps.lock": "1", "old/part/code": "" },
    caches: ["deps"],
    setup: 'mkdir -p deps; cp deps.lock deps/version; echo x >> "$HOME/set-ups"',
    check: [
      '[ "$CI" = true ] && ! read line && [ ! -e out ] && [ ! -e stray ] && git diff --quiet || exit 1',
      "cmp deps.lock deps/version || exit 1",
      "[ ! -e old ] || { [ -e old/part/code ] && mkdir -p old/part/deps; } || exit 1",
      "touch out stray; echo more >> README.md; [ ! -e wrecker ] || rm .git",
    ].join("; "),
  });
  const setUps = () => linesOf(join(net.home, "set-ups")).length;

  await depot.run({ a: { a: "" } });
  await depot.run({ b: { b: "" } });
  expect(setUps()).toBe(1);
  await depot.run({ removal: { "old/part/code": null } });
  expect(setUps()).toBe(2);
  await depot.run({ c: { "deps.lock": "2", wrecker: "" } });
  expect(setUps()).toBe(3);
  const { states } = await depot.run({ d: { d: "" } });

  expect(states).toEqual({ a: "landed", b: "landed", removal: "landed", c: "landed", d: "landed" });
});

test("submodules follow the candidate, and the base's merge attributes apply wherever the boss's checkout is", async () => {
  const library = net.repo("the library", { version: "1" });
  const depot = new Depot(net, { name: "my app", files: { news: "0\n" }, check: "cmp needs lib/version" });
  depot.git("branch", "old");
  depot.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib");
  depot.write("needs", "1");
  depot.write(".gitattributes", "news merge=union\n");
  depot.git("add", "-A");
  depot.git("commit", "-qm", "Add the library");
  net.write(join(library, "version"), "2");
  net.git(library, "commit", "-qam", "Two");
  depot.branches({ bump: { needs: "2" }, x: { news: "0\nx\n" }, y: { news: "0\ny\n" } });
  depot.git("checkout", "-q", "bump");
  depot.git("update-index", "--cacheinfo", `160000,${net.git(library, "rev-parse", "HEAD")},lib`);
  depot.git("commit", "-qm", "Bump");
  depot.git("checkout", "-q", "old");
  const config = depot.read(".git/config");

  await depot.add(["x", "y", "bump"]);

  expect((await depot.depart()).states).toEqual({ x: "landed", y: "landed", bump: "landed" });
  expect(depot.git("show", "main:news")).toBe("0\nx\ny");
  expect(depot.read(".git/config")).toBe(config);

  depot.git("rm", "-q", ".straw-boss.json");
  depot.git("commit", "-qm", "A branch without the rules");
  expect(await depot.request("init", { slots: 2 })).toMatchObject({ check: "cmp needs lib/version", slots: 2 });
});

test("a repository that signs gets signed merges, whatever its commit hooks say and without a user.name", async () => {
  const depot = new Depot(net);
  const signer = `#!/bin/sh\ncat > /dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '-----BEGIN PGP SIGNATURE-----\\nsigned\\n-----END PGP SIGNATURE-----\\n'\n`;
  for (const hook of ["pre-commit", "commit-msg", "pre-merge-commit", "post-checkout"]) {
    depot.write(`.git/hooks/${hook}`, "#!/bin/sh\nexit 1\n", { mode: 0o755 });
  }
  const usual = readFileSync(join(net.home, ".gitconfig"));
  onTestFinished(() => void net.write(".gitconfig", usual));
  net.write(".gitconfig", "[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n[gpg]\nprogram = false\n");

  await depot.add(depot.branches({ a: { a: "" } }));
  // Each departure spares the test one of the train's pauses.
  for (let train = { seq: 0 }; !train.attention; ) {
    await depot.request("depart");
    const { seq } = train;
    train = await net.actor((actor) => actor.seq > seq && /pausing|held/.test(actor.states[0]));
  }
  expect((await depot.wait()).hold.text).toContain("failed to sign");
  depot.git("config", "gpg.program", net.write("signer", signer, { mode: 0o755 }));

  expect((await depot.depart()).states).toEqual({ a: "landed" });
  expect(depot.git("cat-file", "commit", "main")).toMatch(/committer Straw Boss .*\ngpgsig -----BEGIN/);
});

test("sb train, as typed: init suggests a check and keeps comments, and a lone car leaves by itself", async () => {
  const cwd = net.repo("typed", { Makefile: "test:\n\ttrue\n", "src/a": "" });
  const sb = (...words) => net.sb("train", ...words, { cwd: join(cwd, "src") });
  expect(await sb("add", "a")).toMatchObject({ code: 1, stderr: expect.stringContaining("sb train init") });
  const file = net.write(
    join(cwd, ".straw-boss.json"),
    '\ufeff{\r\n  // soon\r\n  "departAfterSeconds": 0.05,\r\n}\r\n',
  );

  expect((await sb("init")).stdout).toContain("onto main, checked by `make test`");
  expect((await sb("init", "--base", "trunk")).stderr).toContain("has no branch trunk");
  await sb("init", "--check", "test -e b");
  expect(linesOf(file).join()).toMatch(/\/\/ soon.*"check": "test -e b"/s);
  execFileSync("sh", ["-c", "git checkout -qb a && touch b && git add b && git commit -qm B"], { cwd, env: net.env });
  expect((await sb("add", "a")).stdout).toMatch(/^Queued a at/);

  expect(JSON.parse((await sb("wait", "--json")).stdout).cars).toMatchObject([{ branch: "a", state: "landed" }]);
  expect(await net.log("typed-train-1")).toContain("landed");
  expect((await sb("log")).stdout).toMatch(/round 1 +a +passed/);
  expect((await net.sb("train", "status", "--repo", cwd)).stdout).toMatch(/a +\w{8} +landed/);
});
