import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { copyIgnored } from "../../src/project/copy-ignored.ts";
import { isCache } from "../../src/reaper/ignored-files.ts";

test.each([
  ["build", "build", true],
  ["build/", "build/a.o", true],
  ["build", "packages/web/build", true],
  ["packages/web/build", "packages/web/build", true],
  ["build", "app/__pycache__/a.pyc", true],
  ["build", "src/build/.env", false],
  ["/build", "docs/build", false],
  ["./build", "docs/build", false],
  ["/", ".env", false],
])("with the cache %s listed, that %s is one is %s", (listed, path, wanted) => {
  expect(isCache("/nowhere", path, [listed])).toBe(wanted);
});

test("a copied link leads into the new checkout where it can, and copying again changes nothing", async () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const script = `mkdir -p main/lib main/deps new/lib && echo new > new/lib/code && cd main && git init -q
    printf 'deps\\n.env*\\n' > .gitignore; echo main > lib/code; echo key > .env.local
    ln -s ../lib deps/lib; ln -s .env.local .env`;
  execFileSync("sh", ["-c", script], { cwd: home, env: { PATH: process.env.PATH } });

  for (const _ of ["once", "again"]) await copyIgnored(join(home, "main"), join(home, "new"), ["deps", ".env"]);
  const read = (file) => readFileSync(join(home, "new", file), "utf8");
  expect([read("deps/lib/code"), read(".env")]).toEqual(["new\n", "key\n"]);
});

test("a glob copies no nested repository, a folder does, and nothing copies a linked worktree", async () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const script = `mkdir new && git init -q main && cd main && echo '*' > .gitignore && touch .env
    git -c user.name=T -c user.email=t@example.org commit -qm Start --allow-empty
    git worktree add -q tools/mine; git init -q tools/clone; git init -q other`;
  execFileSync("sh", ["-c", script], { cwd: home, env: { PATH: process.env.PATH } });

  await copyIgnored(join(home, "main"), join(home, "new"), ["**/.env", "tools"]);
  expect(["new", "new/tools"].map((folder) => readdirSync(join(home, folder)).sort())).toEqual([
    [".env", "tools"],
    ["clone"],
  ]);
});

test("a folder that ignores itself is copied to where commits are made, and nothing is if one file would be exposed", async () => {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "sb-")));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const script = `git init -q new && git init -q main && cd main && mkdir .venv certs
    echo '*' > .venv/.gitignore; echo certs > .gitignore; touch .venv/python certs/key certs/.gitignore`;
  execFileSync("sh", ["-c", script], { cwd: home, env: { PATH: process.env.PATH } });
  const copy = (...globs) => copyIgnored(join(home, "main"), join(home, "new"), globs, { takesCommits: true });
  const copied = () =>
    readdirSync(join(home, "new"), { recursive: true }).filter((path) => /^(.venv|certs)./.test(path));

  await expect(copy(".venv", "certs")).rejects.toThrow("does not ignore certs/.gitignore, certs/key,");
  expect(copied()).toEqual([]);
  await copy(".venv");
  expect(copied().sort()).toEqual([".venv/.gitignore", ".venv/python"]);
});
