/**
 * Installs the package as users do, outside the checkout and from a bare home: its tarball and its git URL, by
 * `pi install` and by `npm install -g`. It needs the npm registry, so `.ci/run` runs it, and `npm test` does not.
 */
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createReadStream, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { bash } from "../support/model.ts";
import { piCli, root } from "../support/pi.ts";
import { TestNet } from "../support/test-net.ts";

const run = async (program, args, options) => (await promisify(execFile)(program, args, options)).stdout.trim();
const scratch = mkdtempSync(join(tmpdir(), "sb-install-"));

/** Only what npm needs to reach the registry from here. */
const npmEnv = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) =>
      /^(https?_proxy|no_proxy|NODE_EXTRA_CA_CERTS|SSL_CERT_FILE)$/i.test(name),
    ),
  ),
  PATH: [
    dirname(process.execPath),
    ...process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules")),
  ].join(":"),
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

/** A pi joins and starts the server; `/boss`, `sb` in its shell and the page work. */
async function check(route, install) {
  const net = new TestNet({ up: false, settings: { packages: [] } });
  try {
    await net.start();
    const options = { cwd: net.home, env: { ...net.env, ...npmEnv } };
    await install({ net, options, piInstall: (source) => run(process.execPath, [piCli, "install", source], options) });
    const pi = await net.pi({ name: "newcomer", join: false });
    await pi.event(({ statusText }) => statusText === "sb: newcomer · member");
    await net.watch();
    assert.equal(await pi.boss(), "newcomer is this tab's main.");
    const [listed] = await pi.run(net.model.script(bash('sb actor ls; cat "$(command -v sb)"')));
    assert.match(listed.text, /newcomer .* main/);
    assert.ok(listed.text.includes(net.home) && !listed.text.includes(join(root, "dist")), "sb is the installed copy");
    assert.match(await (await fetch(net.status.url)).text(), /<script/);
    console.log(`installed, and a pi joined: ${route}`);
  } finally {
    await net.close();
  }
}

try {
  const [tarball, url] = [await packTarball(), await serveGit()];
  await check("pi install, from the tarball", ({ piInstall }) => piInstall(`npm:straw-boss@file:${tarball}`));
  await check("pi install, from a git URL", ({ piInstall }) => piInstall(url));
  await check("npm install -g, from the tarball", async ({ net, options, piInstall }) => {
    const prefix = join(net.home, "global");
    await run("npm", ["install", "-g", "--prefix", prefix, tarball], options);
    assert.match(await run(join(prefix, "bin", "sb"), ["--help"], options), /actor …/);
    await piInstall(join(prefix, "lib", "node_modules", "straw-boss"));
  });
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
process.exit(0);
