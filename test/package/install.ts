/**
 * Installs the package as users do, outside the checkout and from a bare home: its tarball and its git URL, by
 * `pi install` and by `npm install -g`. It needs the npm registry, so `.ci/run` runs it, and `npm test` does not.
 *
 * By default it checks three routes briefly. `--all` checks all four on this Node and on the oldest one that the package
 * takes, each also with the demo and the uninstall steps. `--route <name>` does that for one route, on this Node or,
 * with `--oldest`, on that one.
 */
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { createReadStream, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs, promisify } from "node:util";
import packageJson from "../../package.json" with { type: "json" };
import { bash } from "../support/model.ts";
import { piCli, root } from "../support/pi.ts";
import { TestNet } from "../support/test-net.ts";

const { values: flags } = parseArgs({
  options: { all: { type: "boolean" }, oldest: { type: "boolean" }, route: { type: "string", multiple: true } },
});
const isThorough = Boolean(flags.all || flags.route);
const run = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout.trim();
const scratch = mkdtempSync(join(tmpdir(), "sb-install-"));

const systemPath = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules"));

/** Only what npm needs to reach the registry from here. */
const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i.test(name),
    ),
  ),
  npm_config_userconfig: join(homedir(), ".npmrc"),
  npm_config_cache: await run("npm", ["config", "get", "cache"]),
  npm_config_prefer_offline: "true",
};

async function packTarball() {
  return join(scratch, (await run("npm", ["pack", "--pack-destination", scratch], { cwd: root })).split("\n").at(-1));
}

/** The checkout's files as a repository, over git's plain HTTP protocol on loopback. */
async function serveGit() {
  const bare = join(scratch, "me", "straw-boss.git");
  await run("git", ["init", "--bare", "--initial-branch=main", bare]);
  const asCheckout = [
    "--git-dir",
    bare,
    "--work-tree",
    root,
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.org",
  ];
  await run("git", [...asCheckout, "add", "-A"], { cwd: root });
  await run("git", [...asCheckout, "commit", "-qm", "The checkout"], { cwd: root });
  await run("git", ["-C", bare, "update-server-info"]);
  const server = createServer((request, response) =>
    createReadStream(join(scratch, new URL(request.url, "http://git").pathname))
      .on("error", () => response.writeHead(404).end())
      .pipe(response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}/me/straw-boss.git`;
}

async function byPi({ net, shell }, source) {
  await shell("pi", "install", source);
  return { sb: join(net.paths.state, "bin", "sb"), uninstall: () => shell("pi", "remove", source) };
}

async function byNpm({ net, shell }, source) {
  await shell("npm", "install", "-g", source);
  const folder = join(await shell("npm", "root", "-g"), "straw-boss");
  assert.match(await shell("sb", "--help"), /actor …/);
  assert.match(await shell("straw-relay", "token", "--data", join(net.home, "relay")), /^\S+$/);
  await shell("pi", "install", folder);
  const uninstall = async () => {
    await shell("pi", "remove", folder);
    await shell("npm", "uninstall", "-g", "straw-boss");
  };
  return { sb: "sb", uninstall };
}

const routes = {
  "pi-tarball": (user, { tarball }) => byPi(user, `npm:straw-boss@file:${tarball}`),
  "pi-git": (user, { url }) => byPi(user, url),
  "npm-tarball": (user, { tarball }) => byNpm(user, tarball),
  "npm-git": (user, { url }) => byNpm(user, `git+${url}`),
};

/** A home that has only pi, and npm's global folder on its `PATH`. */
async function newUser() {
  const net = new TestNet({ up: false, settings: { packages: [] } });
  const prefix = join(net.home, "global");
  net.env.PATH = [join(prefix, "bin"), dirname(process.execPath), ...systemPath].join(":");
  await net.start();
  mkdirSync(join(prefix, "bin"), { recursive: true });
  symlinkSync(piCli, join(prefix, "bin", "pi"));
  const env = { ...net.env, ...npmEnv, npm_config_prefix: prefix, CI: "true" };
  return { net, shell: (program, ...args) => run(program, args, { cwd: net.home, env }) };
}

/** A pi joins and starts the server; `/boss`, `sb` in its shell and the page work. Returns the package's folder. */
async function use(net) {
  const pi = await net.pi({ name: "newcomer", join: false });
  await pi.event(({ statusText }) => statusText === "sb: newcomer · member");
  await net.watch();
  assert.equal(await pi.boss(), "newcomer is this tab's main.");
  const [listed] = await pi.run(net.model.script(bash('sb actor ls; cat "$(command -v sb)"')));
  assert.match(listed.text, /newcomer .* main/);
  const [, folder] = listed.text.match(/([^'" ]+)\/dist\/sb\.cjs/);
  assert.ok(folder.startsWith(net.home), "sb is the installed copy");
  const [, script] = (await (await fetch(net.status.url)).text()).match(/<script[^>]* src="([^"]+)"/);
  assert.equal((await fetch(new URL(script, net.status.url))).status, 200);
  assert.ok((await net.boss.request("link.on", {})).device, "the native cryptography loads");
  await pi.quit();
  assert.equal(pi.stderr, "");
  return folder;
}

async function check(route, sources) {
  const user = await newUser();
  const { net, shell } = user;
  try {
    const start = performance.now();
    const { sb, uninstall } = await routes[route](user, sources);
    const seconds = Math.round((performance.now() - start) / 1000);
    const [megabytes] = (await shell("du", "-sm", net.home)).split("\t");
    const folder = await use(net);
    if (isThorough) {
      assert.doesNotMatch(await shell(sb, "doctor"), /^(problem|warning)/m);
      assert.match(await shell(sb, "demo"), /Landed on main/);
      for (const words of ["hooks remove", "reap --dry-run", "stop"]) await shell(sb, ...words.split(" "));
      await uninstall();
      assert.doesNotMatch(await shell("pi", "list"), /straw-boss/);
      assert.ok(!existsSync(folder), "the package is gone");
    }
    console.log(`${route} on Node ${process.version}: works; installed ${megabytes} MB in ${seconds} s`);
  } finally {
    await net.close();
  }
}

async function checkOnOldestNode(names) {
  const prefix = join(scratch, "oldest");
  const name = `node-${process.platform}-${process.arch}`;
  await run("npm", ["install", "--prefix", prefix, `${name}@${packageJson.engines.node.replace(">=", "")}.0`]);
  const args = [import.meta.filename, ...names.map((route) => `--route=${route}`)];
  execFileSync(join(prefix, "node_modules", name, "bin", "node"), args, { stdio: "inherit" });
}

try {
  const names = flags.route ?? Object.keys(routes).filter((route) => flags.all || route !== "npm-git");
  for (const route of names) assert.ok(route in routes, `the routes are: ${Object.keys(routes).join(", ")}`);
  if (!flags.oldest) {
    const sources = { tarball: await packTarball(), url: await serveGit() };
    for (const route of names) await check(route, sources);
  }
  if (flags.all || flags.oldest) await checkOnOldestNode(names);
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
process.exit(0);
