import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identify, processes } from "../../src/procs/processes.ts";
import { contentOf, polled, processIn } from "../fleet/support.ts";
import { bash, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";

function inSlot(net, script, env) {
  const args = [join(dist, "sb.cjs"), "slot", "--", "sh", "-c", script];
  const child = spawn(process.execPath, args, { cwd: net.home, env: { ...net.env, ...env }, stdio: "ignore" });
  net.onClose(() => child.kill("SIGKILL"));
  return Object.assign(child, { exited: once(child, "exit") });
}

const lines = (net, file) => contentOf(join(net.home, file)).split("\n").filter(Boolean);
const slotsIn = (net, state) =>
  [...net.views.values()].filter(({ chart, states }) => chart === "slot" && states[0] === state);

test("twenty commands on two slots never overlap by more than two, also when holders and the server are killed", async () => {
  const net = await startNet({ config: { slots: { max: 2 } } });
  // Each says how many of those before it still run, and then waits to be let go.
  const script = (index) => `pids=$$; while read _ pid _; do pids=$pids,$pid; done < starts
    running=$(($(ps -o stat= -p $pids | grep -vc Z) - 1))
    echo ${index} $$ $running >> starts; until [ -e go-${index} ] || [ -e go ]; do sleep 0.2; done`;
  net.write("starts", "");
  const commands = Array.from({ length: 20 }, (_, index) => inSlot(net, script(index)));
  const nth = (count) => polled(() => lines(net, "starts")[count - 1]?.split(" ").map(Number));
  await net.until(() => slotsIn(net, "waiting").length === 18);
  expect((await net.sb("slots")).stdout).toMatch(/^2 of 2 slots are taken\.\nholding .*\nholding .*\nwaiting /);

  const [[first, firstPid], [second]] = [await nth(1), await nth(2)];
  const firstCommand = identify(firstPid);
  commands[first].kill("SIGKILL");
  const [third] = await nth(3);
  expect(processes.isAlive(firstCommand)).toBe(false);

  await net.killServer();
  commands[second].kill("SIGKILL");
  net.write(`go-${third}`, "");
  await nth(5);
  await net.serverStarted();
  await net.killServer();
  net.write("go", "");
  const codes = await Promise.all(commands.map(async ({ exited }) => (await exited)[0]));
  await net.up();

  expect(codes.filter((code) => code === 0)).toHaveLength(18);
  expect(lines(net, "starts")).toHaveLength(20);
  expect(Math.max(...lines(net, "starts").map((line) => Number(line.split(" ")[2])))).toBe(1);
  await net.until(async () => (await net.boss.request("slots", {})).slots.length === 0);
});

test("a slot passes input, output and exit code through, nests, takes turns between askers, and obeys sb pause", async () => {
  const net = await startNet({ config: { slots: { max: 1 } } });
  const sb = join(net.paths.bin, "sb");
  const nested = `${sb} slot -- env -u STRAW_BOSS_SLOT ${sb} slot -- sh -c 'cat; echo --json >&2; exit 7'`;
  expect(await net.sb("slot", "--", "sh", "-c", nested, { input: "in" })).toEqual({
    code: 7,
    stdout: "in",
    stderr: "--json\n",
  });
  expect(await net.sb("slot", "--", "no-such-program")).toMatchObject({ code: 127 });
  expect(await net.sb("slot", "--", "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $! > daemon; kill $$")).toMatchObject(
    { code: 143 },
  );
  const daemon = await processIn(join(net.home, "daemon"));
  net.onClose(() => processes.kill(daemon));

  await net.boss.request("pause", {});
  const [greedy, modest] = [await net.agent("greedy"), await net.agent("modest")];
  const queued = [];
  for (const [name, { token }] of [
    ["g1", greedy],
    ["g2", greedy],
    ["g3", greedy],
    ["m1", modest],
  ]) {
    queued.push(inSlot(net, `echo ${name} >> order`, { STRAW_BOSS_TOKEN: token }));
    await net.until(() => slotsIn(net, "waiting").length === queued.length);
  }
  expect(slotsIn(net, "waiting").map(({ parent }) => parent)).toEqual([greedy.id, greedy.id, greedy.id, modest.id]);
  await net.boss.request("resume", {});
  await Promise.all(queued.map(({ exited }) => exited));
  expect(lines(net, "order")).toEqual(["g1", "m1", "g2", "g3"]);
  expect(processes.isAlive(daemon)).toBe(true);

  await net.sb("stop");
  expect(await net.sb("slot", "--", "echo", "hi")).toMatchObject({ code: 3, stdout: "" });
  expect(await net.sb("slot", "--or-run", "--", "echo", "hi")).toMatchObject({ code: 0, stdout: "hi\n" });
});

test("an agent's command that fits the project's patterns waits for a slot, and its others do not", async () => {
  const net = await startNet({ config: { slots: { max: 1 } } });
  const repo = net.repo("app", {
    ".straw-boss.json": '{"heavy": ["sh suite*"]}',
    "suite.sh": 'echo "ran $1"; exit $2',
  });
  const pi = await net.pi({ cwd: repo, name: "lead" });
  const holder = inSlot(net, "sleep 600 & echo $! > child; wait");
  const holdersChild = await processIn(join(net.home, "child"));

  const calls = [bash(`cd . && X=1 sh suite.sh "it's" 0`), bash("sh suite.sh two 3"), bash("echo 'sh suite.sh'")];
  const run = pi.run(net.model.script(together(...calls)));
  await net.until(() => slotsIn(net, "waiting").length === 2);
  await pi.event(({ type }) => type === "tool_execution_end");
  holder.kill();

  const [one, two, light] = await run;
  expect(processes.isAlive(holdersChild)).toBe(false);
  expect(one).toMatchObject({ isError: false, text: expect.stringMatching(/waiting for a slot.*\nran it's/) });
  expect(two).toMatchObject({ isError: true, text: expect.stringMatching(/ran two.*code 3/s) });
  expect(light.text).toBe("sh suite.sh\n");
  expect(JSON.stringify(net.model.requests.at(-1).body)).not.toContain("--or-run");
});
