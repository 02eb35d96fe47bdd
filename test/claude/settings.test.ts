import { lstatSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readJsonc } from "../../src/protocol/read-jsonc.ts";
import { startNet } from "../support/net.ts";

const own = `\ufeff{
\t// Mine.
\t"model": "opus",
\t"permissions": { "deny": ["Read(.env)"] },
\t"hooks": {
\t\t"Stop": [
\t\t\t{
\t\t\t\t"hooks": [{ "type": "command", "command": "usb hook" }]
\t\t\t}
\t\t]
\t}
}
`.replaceAll("\n", "\r\n");

test("install and remove keep all else in the settings, and leave a broken file alone", async () => {
  const net = await startNet({ up: false });
  const file = net.write("dotfiles/claude.json", own, { mode: 0o640 });
  mkdirSync(join(net.home, ".claude"));
  symlinkSync(file, join(net.home, ".claude/settings.json"));

  expect(await net.json("hooks", "install")).toMatchObject({ changed: true });
  const { hooks, ...rest } = readJsonc(readFileSync(file), file);
  expect(rest).toEqual({ model: "opus", permissions: { deny: ["Read(.env)"] } });
  expect(hooks.Stop.flatMap((group) => group.hooks)).toMatchObject([
    { command: "usb hook" },
    {},
    { asyncRewake: true, timeout: 86_400 },
  ]);
  expect(hooks.PermissionRequest).toMatchObject([{ hooks: [{ timeout: 86_400 }] }]);
  expect(await net.json("hooks", "install")).toMatchObject({ changed: false });
  await net.json("hooks", "remove");
  expect(readFileSync(file, "utf8")).toBe(own);
  expect([lstatSync(join(net.home, ".claude/settings.json")).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([
    true,
    0o640,
  ]);

  const cwd = join(net.repo("app", { "src/a.txt": "" }), "src");
  const project = (await net.json("hooks", "install", "--project", { cwd })).file;
  expect(project).toBe(join(net.home, "app/.claude/settings.local.json"));
  expect(net.git(cwd, "status", "--porcelain")).toBe("");
  expect(Object.keys(JSON.parse(readFileSync(project, "utf8")).hooks)).toEqual(
    expect.arrayContaining(Object.keys(hooks)),
  );

  net.write(file, '{ "hooks": ');
  expect(await net.sb("hooks", "install")).toMatchObject({ code: 1, stderr: expect.stringContaining("line 1") });
  expect(readFileSync(file, "utf8")).toBe('{ "hooks": ');
  rmSync(file);
  expect(await net.sb("hooks", "install")).toMatchObject({ code: 1, stderr: expect.stringContaining("is a link") });
});
