import {
  chmodSync,
  chownSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parcels } from "../../actors/box/parcels.ts";
import { rightsOf } from "../../machines/box/policy.ts";
import { gitCheckouts } from "../../src/box/checkouts.ts";
import { readPolicy } from "../../src/box/policy-file.ts";
import { Remote } from "../../src/box/remote.ts";
import { GitWorktrees } from "../../src/subagent/worktrees.ts";
import { startNet } from "../support/net.ts";
import { isRoot } from "./setup.ts";

const device = "a".repeat(32);

function policyFile(text = '{"dispatch": []}') {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "sb-etc-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "policy.json");
  writeFileSync(path, text, { mode: 0o644 });
  return { folder, path };
}

test("a policy that is missing, or that root does not own, is refused", () => {
  const { folder, path } = policyFile();
  if (isRoot) chownSync(path, 1, 1);
  expect(readPolicy(path).message).toContain(`${path} is not owned by root`);
  expect(readPolicy(join(folder, "none.json")).message).toMatch(/does nothing until root mends its policy: ENOENT/);
});

test("a policy is read as editors save it, and refused where others could replace it", ({ skip }) => {
  skip(!isRoot, "only root can make a file that root owns");
  const text = `\ufeff{\r\n// ours\r\n"dispatch": [{"who": ["admins"], "folders": ["/srv/shop/../app"]}],\r\n\r\n"operate": ["${device}"],}`;
  const { folder, path } = policyFile(text);
  expect(rightsOf(readPolicy(path), device, "admin")).toEqual({ folders: ["/srv/app"], operates: "own" });
  expect(rightsOf(readPolicy(path), "b".repeat(32), "member")).toEqual({ folders: [], operates: "nothing" });

  mkdirSync(join(folder, "open"));
  chmodSync(join(folder, "open"), 0o777);
  writeFileSync(join(folder, "open/policy.json"), text);
  symlinkSync(join(folder, "open/policy.json"), join(folder, "link.json"));
  expect(readPolicy(join(folder, "link.json")).message).toMatch(/open is writable by others/);
  symlinkSync(path, join(folder, "open/hop.json"));
  symlinkSync("open/hop.json", join(folder, "via.json"));
  expect(readPolicy(join(folder, "via.json")).message).toMatch(/open is writable by others/);
  for (const [content, cause] of [
    ["", /dispatch: /],
    ['{"dispatch": [], "operate": ["ann"]}', /operate.0: must be a whole device id/],
    ['{"dispatch": [], "slot": 1}', /unknown key slot/],
  ]) {
    writeFileSync(path, content);
    expect(readPolicy(path).message).toMatch(cause);
  }
});

test("a box takes no order whose commit or folders could be an option or lead outside", () => {
  const order = { id: "u-0123456789", label: "x", repository: ".", folder: "a/b", base: "f".repeat(40) };
  const takes = (change) => parcels.order.safeParse({ order: { ...order, ...change }, request: "x" }).success;
  const folders = ["..", "a/../..", "/etc", "a//b", "a/.GIT/hooks", "a\\..\\b", "C:x", "a\nb", ""];
  const changes = [
    ...folders.flatMap((one) => [{ folder: one }, { repository: one }]),
    { base: "--all" },
    { id: "../x" },
  ];
  expect([takes({}), changes.filter(takes)]).toEqual([true, []]);
});

test("a box checks for itself that a commit is pushed and that no link is on the way, and so does a controller", async () => {
  const net = await startNet({ up: false });
  const source = net.repo("source");
  symlinkSync(net.home, join(source, "out"));
  net.git(source, "add", "-A");
  net.git(source, "commit", "-qm", "Link out");
  net.git(net.home, "clone", "-q", source, "team/app");
  const [team, app] = [join(net.home, "team"), join(net.home, "team/app")];
  symlinkSync(source, join(team, "elsewhere"));
  net.git(app, "commit", "-qm", "Only here", "--allow-empty");
  // The box has not seen this one, and it is behind the remote's tip.
  for (const message of ["Newer", "Newest"]) net.git(source, "commit", "-qm", message, "--allow-empty");
  const [local, pushed] = [net.git(app, "rev-parse", "HEAD"), net.git(source, "rev-parse", "HEAD~")];
  const checkouts = gitCheckouts({ worktrees: new GitWorktrees(join(net.home, "trees")), environment: () => net.env });
  const prepare = (repository, base, folder) =>
    checkouts.prepare(checkouts.plan(team, { id: "u-0123456789", label: "x", repository, base }), folder);

  await expect(prepare("elsewhere", pushed, ".")).rejects.toThrow(/no repository's own folder/);
  await expect(prepare("app", local, ".")).rejects.toThrow(/no branch of the box's remote holds/);
  await expect(prepare("app", pushed, "out/source")).rejects.toThrow(/reached through a link/);
  net.git(net.home, "clone", "-q", "--depth=1", `file://${source}`, "team/shallow");
  await expect(prepare("shallow", pushed, ".")).rejects.toThrow(/is shallow.*git fetch --unshallow/);
  const remote = await Remote.of(app, net.env);
  await expect(remote.fetchBranch("unit/x", pushed)).rejects.toThrow(/no such branch/);
  await expect(remote.fetchBranch("main", pushed)).rejects.toThrow(/origin has it at/);
});

test("the systemd unit runs sb serve under the policy, with the key in an EnvironmentFile", async () => {
  const net = await startNet({ up: false });
  const { stdout } = await net.sb("link", "service", "--user", "builder", "--policy", "/etc/my 100%/policy.json");
  expect(stdout).toMatch(
    /^User=builder$[\s\S]*^EnvironmentFile=\/etc\/straw-boss\/env$[\s\S]*^ExecStart=".*sb.cjs" serve --supervised$/m,
  );
  expect(stdout).toContain('Environment="STRAW_BOSS_POLICY=/etc/my 100%%/policy.json"');
  expect((await net.sb("link", "service", "--key-file", "/a\nUser=root")).code).toBe(2);
});
