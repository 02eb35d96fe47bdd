import { expect, test } from "vitest";
import { boardMachine } from "../../machines/claims/board.ts";
import { scrub } from "../../machines/claims/scrub.ts";
import { startNet } from "../support/net.ts";
import { explore } from "../support/reach.ts";

test("every state of the board chart is reached", () => {
  const events = ["set", "clear", "aged", "mainEnded", "expired"].map((type) => ({ type, facts: {} }));
  expect(explore(boardMachine, { input: { main: "m" }, events }).unreached).toEqual([]);
});

test.each([
  ["Fix /home/u/app/src/a.ts and /home/u/app-old/b.ts.", "Fix src/a.ts and [path]."],
  ["Read ~/.ssh/id, ../other/x, C:\\Users\\me\\x and file:///etc/x", "Read [path], [path], [path] and [path]"],
  ['Open "/Users/me/My Notes/a b.md" or /home/u/app/../../v/x', 'Open "[path]" or [path]'],
  ["Set API_KEY=abc123 and password: 'two words'", "Set API_KEY=[secret] and password: [secret]"],
  ["Set DB_PASS=hunter2 and SECRET_KEY_BASE=0a1b", "Set DB_PASS=[secret] and SECRET_KEY_BASE=[secret]"],
  ["Use postgres://me:pw@db/x with Bearer abcd1234efgh", "Use postgres://[secret]@db/x with Bearer [secret]"],
  [`Rotate ghp_${"a".repeat(36)} and sk-ant-api03-${"b".repeat(20)}`, "Rotate [secret] and [secret]"],
  [`${"x ".repeat(70)}${"aB3".repeat(12)}`, `${"x ".repeat(70)}[secret]`],
  ["One\n\x1b[31mline", "One [31mline"],
  [`Add /api/users and/or basic authentication at ${"0a".repeat(20)}, see https://example.org/a/b.html`, null],
])("the board shows %j scrubbed", (text, shown) => {
  expect(scrub(text, "/home/u/app//tmux:work")).toBe(shown ?? text);
});

test("a main's line follows its todos until it is overridden, and an agent reads only its workspace", async () => {
  const net = await startNet();
  const repo = net.repo();
  const [ann, far] = [await net.agent("ann", { cwd: repo }), await net.agent("far")];
  const inShell = { cwd: repo, env: { STRAW_BOSS_TOKEN: ann.token } };
  const todo = (input) => ann.request("session.todo", { action: "create", ...input });
  await todo({ subject: "Design", status: "completed" });
  await todo({ subject: "Test with token=hunter2" });
  await todo({ subject: `Build ${repo}/src`, status: "in_progress" });
  expect(await net.boss.request("board.read", {})).toEqual([]);

  await ann.request("session.promote", {});
  expect((await net.sb("board")).stdout).toMatch(
    /^ann \(1\/3 done, .*\): Build src\n {2}- Test with token=\[secret\]\n$/,
  );
  expect(await far.request("board.read", {})).toEqual([]);

  await net.sb("board", "set", "Waiting for", "/etc/hosts", "--items", "Deploy", inShell);
  await todo({ subject: "Ship" });
  expect(await ann.request("board.read", {})).toMatchObject([
    { now: "Waiting for [path]", items: ["Deploy"], source: "manual", total: 4 },
  ]);
  await expect(ann.request("board.set", { now: "x", clear: true })).rejects.toThrow("or auto, or clear");
  expect(await ann.request("board.set", { clear: true })).toBeNull();
  expect(await ann.request("board.set", { auto: true })).toMatchObject({ now: "Build src", source: "auto" });

  await net.boss.request("session.leave", { who: ann.id });
  expect(await net.boss.request("board.read", {})).toMatchObject([{ name: "ann", state: "ended" }]);
});

test("stale and ended lines are marked, then go, and new work brings a line back", async () => {
  const moment = 0.001;
  const net = await startNet({ config: { board: { staleMinutes: moment, keepStaleMinutes: moment } } });
  const ann = await net.agent("ann");
  await ann.request("session.promote", {});

  await net.actor(`board-${ann.id}`, "gone");
  expect(await net.log(`board-${ann.id}`)).toEqual(["created", "summarised", "aged", "expired"]);
  expect(await net.boss.request("board.read", {})).toEqual([]);
  expect(await ann.request("board.set", { now: "Back" })).toMatchObject({ now: "Back", state: "current" });
});
