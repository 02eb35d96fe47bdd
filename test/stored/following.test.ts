import { execSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { followMove } from "../../src/relocation/follow-move.ts";
import { storedWorktrees } from "../../src/store/move-paths.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { openDatabase } from "../../src/store/open-database.ts";
import { SqliteStore } from "../../src/store/sqlite-store.ts";

const byId = "01234567-89ab-cdef-0123-456789abcdef.jsonl";

/** A net in the agent folder `a`, reached by `through`, with a worktree and a conversation in it. */
async function netAtRest(through = "a") {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: home };
  const sh = (script) => execSync(script, { cwd: home, env, encoding: "utf8", stdio: "pipe" }).trim();
  const treeIn = (folder) => join(home, folder, "straw-boss/worktrees/w");
  const fileIn = (folder) => join(home, folder, "straw-boss/agents/w/session.jsonl");

  /** Follows as a server's start does, and then lets `look` at the database. */
  async function start(folder, look = () => {}, meddle = () => {}) {
    const paths = statePaths({ PI_CODING_AGENT_DIR: join(home, folder) });
    const database = openDatabase(paths.database, netDatabase);
    try {
      const store = new SqliteStore(database, { journalRows: 100 });
      meddle(store);
      await followMove({ database, store, paths, log: { warn() {} } });
      look(store, database);
      store.commit([], []);
      const { cwd } = JSON.parse(readFileSync(fileIn(folder), "utf8").split("\n")[0]);
      const known = sh("git -C app for-each-ref '--format=%(worktreepath)' refs/heads/w");
      return { stored: storedWorktrees(database)[0].path, cwd, known };
    } finally {
      database.close();
    }
  }

  sh(`printf '[user]\\nname=T\\nemail=t@example.org\\n' > .gitconfig; mkdir -p a/straw-boss/agents/w; ln -s a link
    git init -q app; git -C app commit -qm First --allow-empty; git -C app worktree add -qb w ${treeIn("a")}
    echo half > ${treeIn("a")}/half`);
  const conversation = `${JSON.stringify({ cwd: treeIn("a") })}\n{}\n`;
  writeFileSync(fileIn("a"), conversation);
  writeFileSync(join(fileIn("a"), `../../main_${byId}`), conversation);
  await start(through, (store, database) => {
    const worktree = { repository: join(home, "app"), path: treeIn(through), branch: "w" };
    const sql = "INSERT INTO actors VALUES ('w', 'subagent', 'w', NULL, ?, NULL, 0, 1, NULL, NULL)";
    database.prepare(sql).run(JSON.stringify({ worktree }));
    store.collection("spend-cursor").put(fileIn(through), { offset: conversation.length });
    store.collection("spend-cursor").put(byId, { offset: conversation.length });
    store.collection("other").put("beside", join(home, "a/straw-boss-old/file"));
  });
  const allIn = (folder) => ({ stored: treeIn(folder), cwd: treeIn(folder), known: treeIn(folder) });
  return { home, sh, start, treeIn, fileIn, allIn, trees: (folder) => readdirSync(join(treeIn(folder), "..")) };
}

test("a net behind a link keeps conversation and worktree together, while the original stands and after", async () => {
  const { sh, start, treeIn, allIn } = await netAtRest("link");
  sh("cp -Rp a b");
  expect(await start("b")).toEqual({ ...allIn("a"), stored: treeIn("link") });
  sh("rm -r a");
  expect(await start("b")).toEqual(allIn("b"));
  expect(sh(`git -C ${treeIn("b")} status --short`)).toBe("?? half");
});

test("git learns of a worktree's new place when only a link was pointed elsewhere", async () => {
  const { sh, start, treeIn } = await netAtRest("link");
  sh("mv a b; rm link; ln -s b link");
  expect(await start("link")).toEqual({ stored: treeIn("link"), cwd: treeIn("link"), known: treeIn("b") });
});

test.each([
  ["its branch has moved on in the original", (tree) => `git -C ${tree} add half; git -C ${tree} commit -qm More`],
  ["git has forgotten it", (tree) => `git -C app worktree remove --force ${tree}`],
])("a worktree's copy is kept aside, and not worked in, if %s", async (_, later) => {
  const { sh, start, treeIn, trees } = await netAtRest();
  sh("cp -Rp a b");
  await start("b");
  sh(`${later(treeIn("a"))}; rm -r a`);
  expect(await start("b")).toMatchObject({ stored: treeIn("b"), cwd: treeIn("b") });
  expect(trees("b")).toEqual([expect.stringMatching(/^w\.outdated-/)]);
  expect(sh(`cat ${treeIn("b")}.outdated-*/half`)).toBe("half");
});

test("a move that fails at any commit says so, leaves no stray file, and is finished by the next start", async () => {
  const { home, sh, start, fileIn, allIn } = await netAtRest();
  let from = "a";
  for (const failing of [1, 2, 3, 4]) {
    const to = `${from}-longer`;
    sh(`mv ${from} ${to}`);
    let commits = 0;
    const failAfterCommit = (store) => {
      const commit = store.commit.bind(store);
      store.commit = (...changes) => {
        commit(...changes);
        if (++commits === failing) throw new Error("the disk is full");
      };
    };
    await expect(start(to, undefined, failAfterCommit)).rejects.toThrow(/disk is full\. Nothing is lost/);
    expect(readdirSync(join(fileIn(to), ".."))).toEqual(["session.jsonl"]);
    const check = (store) => {
      expect(store.collection("spend-cursor").get(fileIn(to)).offset).toBe(readFileSync(fileIn(to)).length);
      expect(store.collection("spend-cursor").get(byId).offset).toBe(readFileSync(fileIn(to)).length);
      expect(store.collection("other").get("beside")).toBe(join(home, "a/straw-boss-old/file"));
    };
    expect(await start(to, check)).toEqual(allIn(to));
    from = to;
  }
});
