import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { root } from "../support/pi.ts";
import { dist } from "../support/test-net.ts";

/** The same package under a higher version number. */
function newerPackage(net, from, to) {
  const folder = join(net.home, "newer");
  cpSync(dist, join(folder, "dist"), { recursive: true });
  for (const name of ["node_modules", "roles", "package.json"]) symlinkSync(join(root, name), join(folder, name));
  for (const file of readdirSync(join(folder, "dist"), { recursive: true }).filter((name) =>
    /^(?!web).*\.(c?js|json)$/.test(name),
  )) {
    const path = join(folder, "dist", file);
    writeFileSync(path, readFileSync(path, "utf8").replaceAll(`"version":"${from}"`, `"version":"${to}"`));
  }
  return join(folder, "dist", "sb.cjs");
}

test("a newer package takes over from the running server, and no agent or message is lost", async () => {
  const net = await startNet();
  // This pi's package goes as soon as pi has read it.
  const older = net.write("older/extension.mjs", readFileSync(join(dist, "extension.js")));
  const remover = net.write(
    "remover.js",
    `export default (pi) => pi.on("session_start", () => process.getBuiltinModule("fs").rmSync(${JSON.stringify(older)}));`,
  );
  const lead = await net.pi({ name: "lead", args: ["--no-extensions", "-e", remover, "-e", older] });
  expect(await lead.boss("actor ls")).toContain("lead");
  const busy = gate(say("Scouted"));
  await lead.run(net.model.script(call("subagent", { name: "s", agent: "scout", task: net.model.script(busy) })));
  await busy.reached;

  const sb = newerPackage(net, net.status.version, "99.0.0");
  await promisify(execFile)(process.execPath, [sb, "send", "lead", "through the upgrade"], { env: net.env });
  await lead.received("through the upgrade");
  await net.watch();
  expect(net.status.version).toBe("99.0.0");

  // The agents still run the older extension, and start the newer server all the same.
  await net.killServer();
  busy.open();
  await lead.received("Scouted");
  await net.watch();
  expect(net.status.version).toBe("99.0.0");
  expect((await net.json("messages")).filter(({ kind }) => kind === "message")).toHaveLength(1);
});

test("a package that has moved takes over from its former self, and sb and the hooks outlive their Node", async () => {
  const net = await startNet({ up: false });
  const sb = newerPackage(net, "", "");
  const run = (...argv) => promisify(execFile)(argv[0], argv.slice(1), { env: net.env });
  // Stands for a Node that a version manager has since deleted.
  const gone = net.write("gone.cjs", 'process.execPath = "/gone/node";');
  // The one on the PATH can be Node 22, which lacks a flag.
  const older = `#!/bin/sh\ncase "$*" in *--memory-saver-mode*) exit 9;; esac\nexec "${process.execPath}" "$@"\n`;
  chmodSync(net.write("older/node", older), 0o755);
  net.env.PATH = `${join(net.home, "older")}:${net.env.PATH}`;
  net.env.NODE_OPTIONS = `--require ${gone}`;
  await run("node", sb, "up");
  await net.watch();
  const { pid } = net.status;

  renameSync(join(net.home, "newer"), join(net.home, "moved"));
  await run("node", join(net.home, "moved/dist/sb.cjs"), "status");
  await net.watch();
  expect(net.status.pid).not.toBe(pid);
  expect((await run(join(net.paths.bin, "sb"), "status")).stdout).toContain("is running");
  const { hooks } = JSON.parse(readFileSync((await net.json("hooks", "install")).file, "utf8"));
  expect((await run("sh", "-c", `${hooks.Stop[0].hooks[0].command} --help`)).stdout).toContain("sb hook");
});

test("sb serve stays in the foreground through a restart, and ends with sb stop; a service's server is started by nothing else", async () => {
  const net = await startNet({ up: false });
  const serve = spawn(process.execPath, [join(dist, "sb.cjs"), "serve"], { env: net.env });
  net.onClose(() => serve.kill());
  const exited = once(serve, "exit");
  await net.serverStarted();
  expect((await net.sb("serve")).stderr).toMatch(/already serves/);
  const again = await net.json("restart");
  expect(again.pid).not.toBe(net.status.pid);
  await net.sb("stop");
  expect(await exited).toEqual([0, null]);

  const supervised = spawn(process.execPath, [join(dist, "sb.cjs"), "serve", "--supervised"], { env: net.env });
  net.onClose(() => supervised.kill());
  await net.serverStarted();
  const [ending, stopped] = await Promise.all([once(supervised, "exit"), net.sb("stop")]);
  expect([ending, stopped.stdout]).toEqual([[3, null], "Stopped, until systemctl start straw-boss.\n"]);
  for (const word of ["up", "restart"])
    expect(await net.sb(word)).toMatchObject({ code: 3, stderr: expect.stringContaining("only its service starts") });
  expect(existsSync(net.paths.stopped)).toBe(true);
  rmSync(net.paths.supervised);
  await net.up();
});

test("a shell completes commands, flags and names, and too old a Node gets one line", async () => {
  const net = await startNet();
  await net.agent("api");
  const script = (await net.sb("completion", "bash")).stdout;
  const env = { ...net.env, PATH: `${net.paths.bin}:${net.env.PATH}` };
  const tab = async (line) => {
    const program = `${script}\nCOMP_LINE=$1; COMP_POINT=\${#1}; _sb; echo "\${COMPREPLY[*]}"`;
    return (await promisify(execFile)("bash", ["-c", program, "bash", line], { env })).stdout.trim();
  };
  expect(await Promise.all(["sb acto", "sb actor l", "sb actor log a", "sb actor ls --a"].map(tab))).toEqual([
    "actor",
    "ls log",
    "api",
    "--all",
  ]);

  const asOld = net.write("old.cjs", 'Object.defineProperty(process.versions, "node", { value: "22.18.0" });');
  const old = await net.sb("status", { env: { NODE_OPTIONS: `--require ${asOld}` } });
  expect(old).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^sb: Straw Boss needs Node 22\.19 or newer.*\n$/),
  });
});
