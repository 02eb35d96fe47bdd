import { execFileSync, spawn } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reasonsOfEvidence } from "../../machines/reaper/evidence.ts";
import { processes } from "../../src/procs/processes.ts";
import { gatherEvidence } from "../../src/reaper/gather-evidence.ts";
import { detaching, dispatch, processIn, realPi, withPi } from "../fleet/support.ts";
import { bash, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { toolResults } from "../tower/real-net.ts";

const config = { planFirst: false, slots: { max: 2 } };
const commit = "git commit -q --allow-empty -m Work";
const submodule = "git -c protocol.file.allow=always submodule -q update --init";
const release = "git -C ~/lib tag v1 && git clone -q --depth 1 -b v1 file://$HOME/lib out/a && touch out/a/x.tmp";
const clones = `${release} && git clone -q ~/lib out/b && touch out/.git out/CACHEDIR.TAG`;
/** Not even root's git can delete a path that is longer than the system takes. */
const bury = `for _ in $(seq 17); do mkdir t && mv node_modules t/${"x".repeat(250)} && mv t node_modules; done`;

async function runAgain(net, launcher, name) {
  const { id, seq } = await launcher.request("subagent.resume", { name });
  await net.actor((actor) => actor.id === id && actor.seq > seq, "ended");
}

/** What was done in the worktree, and the reason for which it is kept; null where it goes. */
const cases = {
  merged: [`${commit} && git -C "$MAIN" merge -q sb/merged`, null],
  amended: [`${commit} && ${commit} --amend -m Other`, null],
  caches: ["mkdir -p node_modules/x out && touch node_modules/x/a out/a", null],
  cleanSubmodule: [submodule, null],
  deletedByHand: ['rm -rf "$PWD"', null],
  changed: ["echo more >> README.md", /^changed files: README.md$/],
  envEdited: ["cp -p .env ../was && echo KEY=2 > .env && touch -r ../was .env", /^ignored files .*: \.env$/],
  addedToSetUp: ["touch generated/mine", /^ignored files .*: generated$/],
  linkToUsersOwn: ['rm -rf "$PWD" && ln -s "$MAIN/../mine" "$PWD"', /^it lies outside this state folder$/],
  unreadable: ["echo junk > $(git rev-parse --git-path index)", /^the evidence is unreadable/],
  undeletable: [`mkdir node_modules && ${bury}`, /^it could not be removed: .*Delete what is left of it/s],
  pinned: ["true", /^it is pinned$/],
  occupied: ["true", /^a process is inside: \d+$/],
  living: ["true", /^a living agent works there: living$/],
};

/** The same, where git's evidence alone decides, so that no agent need be started. */
const gitCases = {
  staged: ["touch new && git add new", /^changed files: new$/],
  untracked: ["git config status.showUntrackedFiles no && touch notes", /^untracked files: notes$/],
  // A disk that ignores case has one file for both names.
  otherCase: ["git config core.ignoreCase true && echo mine > readme.md", /^(untracked|changed) files: readme.md$/i],
  skipWorktree: ["git update-index --skip-worktree README.md && echo x > README.md", /^hidden files .*: README.md$/],
  assumeUnchanged: ["git update-index --assume-unchanged README.md && echo x > README.md", /^hidden files/],
  ignored: ["echo results > run.log", /^ignored files .*: run.log$/],
  detached: [`git checkout -q --detach && ${commit} -m Detached`, /^commits held only there/],
  reflog: [`git checkout -q --detach && ${commit} -m Left && git checkout -q -`, /^commits held only there/],
  bisecting: ["git bisect start", /middle of something: BISECT_LOG/],
  submoduleCommit: [
    `${submodule} && cd lib && ${commit} && cd .. && git commit -qam Bump`,
    /^submodule commits .*: lib$/,
  ],
  submoduleDeinit: [`${submodule} && (cd lib && ${commit}) && git submodule -q deinit -f lib`, /^submodule commits/],
  submoduleIgnored: [`${submodule} && touch lib/x.tmp`, /^ignored files .*: lib\/x.tmp$/],
  emptySubmodule: ["touch lib/notes", /^untracked files: lib\/notes$/],
  nestedRepository: [`cd docs && git init -q && ${commit}`, /^untracked files: docs\/.git$/],
  notebook: [
    "echo '*.ipynb filter=strip eol=crlf' > .gitattributes && echo code > b.ipynb && git add . && printf 'code\\nout\\n' > a.ipynb && git commit -qam Run",
    /filter keeps out of commits: a.ipynb$/,
  ],
  cloneInCache: [`${clones} && cd out/b && ${commit} && git tag mine`, /^untracked files: out\/b\/.git$/],
  submoduleWorktree: [`${submodule} && git -C lib worktree add -qd ~/lent`, /worktrees of their own: lib$/],
  locked: ["git worktree lock .", /^it is locked/],
};

test("the reaper keeps every kind of work, each with its reason, and removes the rest", async () => {
  const net = await startNet({ config });
  const project = { copy: [".env"], setup: "mkdir generated && touch generated/api.ts", caches: ["out"] };
  const repo = net.repo("app", {
    "README.md": "# App\n",
    "docs/api/index.md": "",
    "a.ipynb": "",
    ".gitignore": ".env\n*.log\nnode_modules\nout\ngenerated\n",
    ".straw-boss.json": JSON.stringify(project),
  });
  net.git(
    repo,
    "-c",
    "protocol.file.allow=always",
    "submodule",
    "-q",
    "add",
    net.repo("lib", { ".gitignore": "*.tmp" }),
    "lib",
  );
  net.git(repo, "commit", "-qm", "Add lib");
  net.write("app/.env", "KEY=1\n");
  const usersOwn = join(net.home, "mine");
  net.git(repo, "worktree", "add", "-q", usersOwn);
  const lead = await net.agent("lead", {
    cwd: repo,
    env: withPi(net, "case $PWD in */living-*) exec sleep 600; esac"),
  });
  const sh = (script, cwd) =>
    execFileSync("sh", ["-c", script], { cwd, env: { ...net.env, MAIN: repo }, stdio: "pipe" });
  net.git(repo, "config", "filter.strip.clean", "sed /^out/d");
  for (const [name, [script, reason]] of Object.entries(gitCases)) {
    sh(`git worktree add -q ../${name} && cd ../${name} && ${script}`, repo);
    const evidence = await gatherEvidence(join(net.home, name), { caches: [], made: new Map() });
    expect(reasonsOfEvidence(evidence), name).toEqual([expect.stringMatching(reason)]);
  }

  const paths = {};
  async function play(names) {
    for (const name of names) paths[name] = (await dispatch(lead, name, "Work")).worktree.path;
    for (const name of names) {
      await net.actor(name, name === "living" ? "starting" : "ended");
      sh(cases[name][0], paths[name]);
    }
  }
  const wanted = (gone) =>
    Object.keys(paths).map((name) => ({
      name,
      verdict: cases[name][1] ? "keep" : gone,
      reasons: cases[name][1] ? [expect.stringMatching(cases[name][1])] : [],
    }));
  const standing = () => Object.keys(paths).filter((name) => existsSync(paths[name]));

  await play(["merged", "changed"]);
  expect(await net.json("reap", "--dry-run")).toMatchObject(wanted("remove"));
  expect(standing()).toEqual(["merged", "changed"]);

  await play(Object.keys(cases).filter((name) => !paths[name]));
  net.onClose(() => sh(`rm -rf "${paths.undeletable}"*`));
  await net.boss.request("reap.pin", { who: "pinned" });
  const inside = spawn("sleep", ["600"], { cwd: join(paths.occupied, "generated") });
  net.onClose(() => inside.kill());
  expect(await net.json("reap")).toMatchObject(wanted("removed"));
  expect(standing()).toEqual(Object.keys(cases).filter((name) => cases[name][1] && name !== "undeletable"));
  expect(existsSync(usersOwn)).toBe(true);

  await runAgain(net, lead, "undeletable");
  expect(net.git(paths.undeletable, "status", "--short", "--branch")).toBe("## sb/undeletable");
  await runAgain(net, lead, "amended");
  expect(net.git(paths.amended, "log", "-1", "--format=%s %D")).toBe("Work HEAD -> sb/amended");
  expect(readFileSync(join(paths.amended, ".env"), "utf8")).toBe("KEY=1\n");
}, 180_000);

test("a worker finds its worktree set up, with its own ports, and may not remove one where another works", async () => {
  const net = await startNet({ config: { ...config, reaper: { afterMinutes: 0.001 } } });
  const setup = "test -e secrets/key.pem && echo $PORT > port.out";
  const repo = net.repo("app", {
    ".gitignore": ".env*\nsecrets/\n*.out\n",
    ".straw-boss.json": JSON.stringify({ copy: ["**/.env", "secrets"], setup }),
  });
  for (const file of [".env", "web/.env", ".env.production", "secrets/key.pem"])
    net.write(`app/${file}`, "x", { mode: 0o600 });
  const env = withPi(net, `case $PWD in */alpha-*) exec sleep 600; esac; ${realPi}`);
  const lead = await net.agent("lead", { cwd: repo, env });
  const { worktree } = await dispatch(lead, "alpha", "Work");
  await net.actor(({ name, pid }) => name === "alpha" && pid);
  expect(statSync(join(worktree.path, "secrets/key.pem")).mode & 0o777).toBe(0o600);

  const look = bash("echo $(cat port.out) $PORT $STRAW_BOSS_PORTS $(git ls-files -oi --exclude-standard)");
  const removals = [
    `cd .. && git -C ${repo} worktree remove --force '${worktree.path}'`,
    "for w in a; do git worktree remove $w; done",
  ];
  const end = gate(say("done"));
  await dispatch(lead, "beta", net.model.script(look, ...removals.map(bash), end));
  const [seen, ...refusals] = toolResults(await end.reached);
  const [made, port, ...rest] = seen.trim().split(" ");
  expect([made, rest[0], rest[9]]).toEqual([port, port, String(Number(port) + 9)]);
  expect(rest.slice(10)).toEqual([".env", "port.out", "secrets/key.pem", "web/.env"]);
  expect(Math.abs(readFileSync(join(worktree.path, "port.out"), "utf8") - port)).toBeGreaterThanOrEqual(10);
  const refusal = expect.stringMatching(/^sb: .* must not be removed now \(a living agent works there: alpha\)/);
  expect(refusals).toEqual([refusal, refusal]);

  await lead.request("subagent.interrupt", { name: "alpha" });
  await net.actor("worktree of alpha", "reaped");
  expect(existsSync(worktree.path)).toBe(false);
  expect(net.git(repo, "branch", "--list", "sb/alpha")).toBe("sb/alpha");
});

test("a set-up that fails or is interrupted leaves no process, keeps a file mended by hand, and exposes no key", async () => {
  const net = await startNet({ config });
  const hang = `${detaching(net, "../pid", "exec sleep 600")} && exec sleep 600`;
  const setup = `grep -q fixed .env || { [ -e slow.out ] && ${hang}; echo broken; exit 3; }`;
  const repo = net.repo("app", {
    ".gitignore": ".env\n*.out",
    ".straw-boss.json": JSON.stringify({ copy: [".env"], setup }),
  });
  net.write("app/.env", "x");
  const lead = await net.agent("lead", { cwd: repo, env: withPi(net, "") });
  const { path } = (await dispatch(lead, "alpha", "Work")).worktree;
  const [, log] = (await lead.received("alpha failed")).content.match(
    /set-up command ended with code 3\. Its output is in (\S+)/,
  );
  expect(readFileSync(log, "utf8")).toContain("\nbroken\n");

  net.write(join(path, "slow.out"), "");
  await lead.request("subagent.resume", { name: "alpha" });
  const sleeper = await processIn(join(path, "..", "pid"));
  await lead.request("subagent.interrupt", { name: "alpha" });
  await net.until(async () => (await net.boss.request("slots", {})).slots.length === 0);
  expect(processes.isAlive(sleeper)).toBe(false);

  net.write(join(path, ".env"), "fixed");
  await net.actor("alpha", "interrupted");
  await runAgain(net, lead, "alpha");
  expect((await net.sb("reap")).stdout).toContain("not as set-up made them: .env, slow.out");

  net.write("app/.gitignore", "key");
  net.write("app/.straw-boss.json", '{ "copy": ["key"] }');
  net.write("app/key", "secret");
  const { worktree } = await dispatch(lead, "beta", "Work");
  expect((await lead.received("beta failed")).content).toContain("its branch does not ignore key");
  expect(existsSync(join(worktree.path, "key"))).toBe(false);
});
