import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { CredentialPaths } from "../../src/tower/credential-paths.ts";
import { guardedPath, sifted } from "../../src/tower/file-guard.ts";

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

test("a search shows no line of a credential file, and no sign that one matched", async () => {
  const grep = (...lines) => sifted(credentials, { tool: "grep", path: ".", text: lines.join("\n") });
  const notice = ["", "[1 matches limit reached]"];
  const secrets = [".env.local:1: TOKEN=1", ".env.local-2- MORE=2", "a-1- b.key:1: KEY", "tls/Server.PEM:3:"];
  expect(await grep(...secrets, "environment.ts:7: TOKEN", ...notice)).toBe(
    ["environment.ts:7: TOKEN", ...notice].join("\n"),
  );
  expect(await grep(...secrets, ...notice)).toBe(await grep("No matches found"));
  const found = { tool: "find", path: "", text: "environment.ts\nsettings\na" };
  expect(await sifted(credentials, found)).toBe("environment.ts\na");
});
