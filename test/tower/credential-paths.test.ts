import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { CredentialPaths } from "../../src/tower/credential-paths.ts";
import { guardedPath } from "../../src/tower/file-guard.ts";
import { answerSearch } from "../../src/tower/search.ts";

const home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
afterAll(() => rmSync(home, { recursive: true }));
const cwd = join(home, "app");
const worktree = "pi/straw-boss/worktrees/w";
for (const file of [
  "dotfiles/ssh/work",
  "pi/auth.json",
  `${worktree}/a.ts`,
  "app/.env.local",
  "app/tls/Server.PEM",
  "app/.git/config",
  "app/environment.ts",
  "app/a-1- b.key",
  "app/a",
]) {
  mkdirSync(dirname(join(home, file)), { recursive: true });
  writeFileSync(join(home, file), "");
}
symlinkSync(join(home, "dotfiles/ssh"), join(home, ".ssh"));
symlinkSync(".env.local", join(cwd, "settings"));
symlinkSync(".env.local", join(cwd, "it\u2019s"));
const credentials = await CredentialPaths.of(cwd, statePaths({ PI_CODING_AGENT_DIR: join(home, "pi") }), home);
const guard = (tool, path) => guardedPath(async () => credentials, tool, { path });

test.for([
  ["read", "~/.ssh/work"],
  ["read", "../dotfiles/ssh/work"],
  ["read", `file://${home}/%2Essh/work`],
  ["read", "~/.aws/not-there"],
  ["read", "../pi/auth.json"],
  ["read", "settings/not-there"],
  ["read", "settings"],
  ["read", "tls/Server.PEM"],
  ["read", ".git/config"],
  ["grep", ".env.local"],
  ["grep", "../dotfiles"],
  ["find", "/"],
])("%s of %s is refused as a credential path", async ([tool, path]) => {
  await expect(guard(tool, path)).rejects.toMatchObject({ code: "credential-path" });
});

test("a spelling that only pi would resolve is refused, and ordinary files and worktrees pass", async () => {
  await expect(guard("read", "it's")).rejects.toMatchObject({ code: "no-such-file" });
  expect(await guard("read", "environment.ts")).toBe(join(cwd, "environment.ts"));
  expect(await guard("grep", `~/${worktree}`)).toBe(join(home, worktree));
  expect(await guard("grep", undefined)).toBe(cwd);
});

function folderWith(name, files) {
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name, file)), { recursive: true });
    writeFileSync(join(home, name, file), text);
  }
  return join(home, name);
}
const git = (folder, ...args) => execFileSync("git", ["-C", folder, ...args], { stdio: "pipe" });
const search = (root, tool, input = {}, trackedOnly = false) =>
  answerSearch({ tool, root, input, trackedOnly, credentials });

test.for(["repository", "plain folder"])("in a %s, no search depends on what a credential file holds", async (kind) => {
  // Matching this line with the last pattern would make git fail.
  const secret = `TOKEN=1\nTOKEN=2\n${"a".repeat(60)}!\n`;
  const root = folderWith(kind, {
    ...{ ".env": secret, "a-1- b.key": secret, "certs/.ssh/deploy": secret, ".gitignore": "built\n" },
    ...{ "built/out.js": "TOKEN", "src/empty.ts": "", "src/z.ts": "one\r\nTOKEN\r\nTOKEN\r\n" },
  });
  symlinkSync(".env", join(root, "settings"));
  symlinkSync("certs/.ssh", join(root, "keys"));
  if (kind === "repository") {
    git(root, "init");
    git(root, "add", ".env", "settings");
  }
  const grep = (input) => search(root, "grep", input);
  expect(await grep({ pattern: "TOKEN", limit: 2 })).toBe("src/z.ts:2: TOKEN\nsrc/z.ts:3: TOKEN");
  expect(await grep({ pattern: "TOKEN", limit: 1 })).toBe("src/z.ts:2: TOKEN\n\n[There is more. Narrow the search.]");
  expect(await grep({ pattern: "TOKEN=1", glob: "{.env,settings}" })).toBe("Nothing found");
  expect(await grep({ pattern: "(*NO_JIT)(*LIMIT_MATCH=1000)^(a+)+$" })).toBe("Nothing found");
  await expect(grep({ pattern: "(" })).rejects.toMatchObject({ code: "bad-search" });
  expect(await search(root, "find", { pattern: "*" })).toBe(".gitignore\nsrc/empty.ts\nsrc/z.ts");
  expect(await search(root, "ls")).toMatch(/^(\.git\/\n)?\.gitignore\nbuilt\/\ncerts\/\nsrc\/$/);
  expect(await search(join(root, "built"), "grep", { pattern: "TOKEN" })).toBe("out.js:1: TOKEN");
  expect(await search(join(root, "built/out.js"), "grep", { pattern: "TOKEN" })).toBe("out.js:1: TOKEN");
  expect(await search(root, "grep", { pattern: "TOKEN" }, true)).toBe("Nothing found in tracked files");
});

test("a tracked name that has become a folder or lies behind a link opens nothing, and many files are all searched", async () => {
  const many = Object.fromEntries(Array.from({ length: 200 }, (_, at) => [`${"long".repeat(30)}${at}`, `n${at}`]));
  const root = folderWith("changed", { ...many, was: "", "dir/work": "" });
  git(root, "init");
  git(root, "add", ".");
  for (const name of ["was", "dir"]) rmSync(join(root, name), { recursive: true });
  folderWith("changed", { "was/.env": "TOKEN", "../dotfiles/ssh/work": "TOKEN" });
  symlinkSync(join(home, ".ssh"), join(root, "dir"));
  expect(await search(root, "grep", { pattern: "TOKEN" })).toBe("Nothing found");
  expect((await search(root, "grep", { pattern: "^n\\d", limit: 500 }, true)).split("\n")).toHaveLength(200);
});
