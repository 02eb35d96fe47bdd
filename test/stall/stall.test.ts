import { spawn } from "node:child_process";
import { expect, test } from "vitest";
import { atNoon, contentOf, dispatch, polled, withPi, withRealPi } from "../fleet/support.ts";
import { bash, call, gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, towerNet, userText } from "../tower/real-net.ts";

const seconds = (count) => count / 60;
const longQuietMs = 11 * 60_000;

test("silence, a hung call and a frozen pi are reported to the boss, and nothing is ended", async () => {
  const net = await startNet({ config: { stalls: { quietMinutes: seconds(0.8), toolMinutes: seconds(1.2) } } });
  const pi = await net.pi({ name: "lead" });
  const seen = new Set();
  async function nextStall(kind) {
    const stall = await net.actor((actor) => actor.kind === kind && !seen.has(actor.id), "withBoss");
    seen.add(stall.id);
    return stall;
  }
  const [silence, frozen] = [gate(bash("until [ -e go ]; do echo waiting; sleep 0.1; done")), gate(say("done"))];
  const run = pi.run(net.model.script(silence, frozen));

  const silent = await nextStall("silent");
  expect(silent).toMatchObject({
    parent: pi.id,
    attention: { text: expect.stringMatching(/^lead is working, but has been silent/) },
  });
  silence.open();
  await net.actor(silent.id, "over");
  expect((await nextStall("tool")).task).toContain("in one bash call");
  net.write("go", "");

  await frozen.reached;
  pi.process.kill("SIGSTOP");
  const stopped = await nextStall("silent");
  pi.process.kill("SIGCONT");
  frozen.open();
  expect(await run).toMatchObject([{ isError: false }]);
  await net.actor(stopped.id, "over");
});

test("a stall goes to the tower first, then to the boss, with backoff; and a watchdog can read it and do no more", async () => {
  const { config, env } = towerNet({ planFirst: false, stalls: { backoffMinutes: seconds(0.2) } });
  const net = await startNet({ config, env: { ...env, ...atNoon() } });
  // It opens a main as well, so that the spend of both can be looked at.
  const firstRun = [call("boss_open_main", { request: "Look into it", label: "opened" })];
  net.model.otherwise = ({ tools }) =>
    tools.includes("tower_done") ? (firstRun.shift() ?? call("tower_done", { note: "Seen" })) : say("ok");
  const lead = await main(net, "lead", net.repo(), withRealPi(net));
  await lead.request("agent.report", { activity: "working", dialog: null });
  await lead.request("agent.pulse", { quietMs: longQuietMs, tool: null });

  expect(userText(await net.model.request("Stall: lead"))).toContain("Nothing was stopped");
  const { id } = await net.actor("stall of lead", "withBoss");
  await net.boss.request("actor.send", { who: id, event: "wait" });
  await net.until(async () => (await net.log(id)).length === 5);
  expect(await net.log(id)).toEqual(["created", "report", "due", "wait", "due"]);
  expect((await net.boss.request("actor.show", { who: id })).context.backoffMs).toBe(400);

  const tower = await net.actor(({ position }) => position === "tower");
  await net.actor(({ chart, parent }) => chart === "run" && parent === tower.id, "ended");
  const rows = await polled(async () => {
    const { rows } = await net.boss.request("cost", {});
    return rows.length === 2 && rows;
  });
  expect(rows[0]).toMatchObject({ key: tower.id, calls: 2, tokens: 2200 });
  expect(rows[1]).toMatchObject({ label: "opened", calls: 1 });
  expect(await net.boss.request("budget", {})).toMatchObject([{ scope: "launched", spent: { calls: 3 } }]);

  const end = gate(say("lead is stalled"));
  await dispatch(lead, "dog", net.model.script(call("net_watch", { who: "lead" }), end), { agent: "watchdog" });
  const { tools, messages } = await end.reached;
  expect(tools.sort()).toEqual(["find", "grep", "ls", "net_watch", "read"]);
  expect(messages.at(-1).text).toMatch(/lead .* working.*stall of lead .* withBoss.*Journal:.*promote/s);
});

test.runIf(process.platform === "linux")(
  "work in auto mode keeps the computer awake, and burning CPU is a stall",
  async () => {
    const net = await startNet({ up: false });
    net.write("bin/systemd-inhibit", '#!/bin/sh\necho "$1" >> ~/awake; cat; echo over >> ~/awake\n', { mode: 0o755 });
    Object.assign(net.env, withPi(net, ""), { XDG_RUNTIME_DIR: net.home });
    await net.up();
    const agent = await net.agent("lead");
    const awake = () => contentOf(`${net.home}/awake`);

    await net.json("auto", "on");
    expect(awake()).toBe("");
    await agent.request("agent.report", { activity: "working", dialog: null });
    await polled(awake);
    await net.json("auto", "off");
    await polled(() => awake().includes("over"));
    expect(awake()).toBe("--what=idle:sleep\nover\n");

    const loop = spawn("sh", ["-c", "while :; do :; done"], { env: { ...net.env, STRAW_BOSS_TOKEN: agent.token } });
    net.onClose(() => loop.kill());
    const pulse = { quietMs: longQuietMs, tool: { name: "bash", ms: longQuietMs } };
    // A process that is still being loaded wants no core.
    const stall = await polled(async () => {
      await agent.request("agent.pulse", pulse);
      return [...net.views.values()].find(({ chart }) => chart === "stall");
    });
    expect(stall).toMatchObject({ kind: "cpu", task: expect.stringMatching(/uses \d+% of a core/) });
  },
);
