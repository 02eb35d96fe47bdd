import { expect, test } from "vitest";
import { playedNet } from "./played-net.ts";

test("a crashed run's events return marked; one that fails twice is parked, and the rest flow on", async () => {
  const net = playedNet();
  const lead = net.main("lead");
  lead.call("milestone", "Kept for later");
  lead.call("blocked", "Poison", { reply: true });
  lead.call("blocked", "Innocent");
  await (await net.run()).dies();

  const poisoned = await net.run();
  expect(poisoned.text).toMatch(/Kept for later.*possibly handled: .*\nPoison/s);
  expect(poisoned.text).not.toContain("Innocent");
  await poisoned.dies();
  expect(net.tower().about.attention.text).toBe("tower-app could not handle an event: its pi died");
  expect(lead.inbox()).toMatchObject([{ wakes: true, text: expect.stringContaining("parked for the boss") }]);
  const innocent = await net.run();
  expect(innocent.text).toContain("Innocent");
  await innocent.done();
  expect(await net.starting()).toEqual([]);
  expect(() => net.towers.ask(net.tower(), { type: "close" })).toThrow(/still has events/);

  net.towers.ask(net.tower(), { type: "redeliver" });
  const again = await net.run();
  await expect(again.done()).rejects.toThrow(/a reply is still owed/);
  net.towers.ask(net.tower(), { type: "interrupt" });
  await net.settle();
  net.towers.ask(net.tower(), { type: "drop" });
  expect(await net.starting()).toEqual([]);
  expect(lead.inbox().at(-1).text).toContain("The boss dropped your message");
  expect([net.mail.inbox(net.tower().id), net.towers.ledger.debtsOf(net.tower().id)]).toEqual([[], []]);
});

test("a run that idles is nudged once, then ended; if it owed a reply, that is a failure", async () => {
  const net = playedNet();
  const lead = net.main("lead");
  for (const [reply, outcome, next] of [
    [false, "idled", []],
    [true, "failed", ["tower-app"]],
  ]) {
    lead.call("blocked", "Help", { reply });
    const run = await net.run();
    await run.settles();
    expect(run.text).toContain("End it with tower_done now");
    expect(run.now().ended).toBe(false);
    await run.settles();
    expect(run.now()).toMatchObject({ ended: true, context: { outcome } });
    expect(await net.starting()).toEqual(next);
  }
});

test("a laptop's sleep is no crash, but a run that hangs or loops while awake is ended", async () => {
  const net = playedNet({ minutes: 5, turns: 3 });
  net.towers.wake("/app", "Work");
  for (let night = 0; night < 3; night++) {
    const run = await net.run();
    await net.pass(8 * 60);
    expect(run.now().ended).toBe(false);
    await run.settles("failed");
    expect(run.now().context).toMatchObject({ outcome: "interrupted", reason: "the computer slept" });
  }
  expect(net.tower().about.attention).toBeNull();

  const hanging = await net.run();
  for (let minute = 0; minute < 5; minute++) await net.pass(1);
  expect(hanging.now().context.reason).toBe("its run used up its time");
  const looping = await net.run();
  expect([1, 2, 3].map(() => net.runs.turnEnded(looping.id, ""))).toEqual([true, true, false]);
  await net.settle();
  expect(net.tower().about.attention.text).toContain("used up its turns");
});

test("while the net is held no run starts and none times out", async () => {
  const net = playedNet({ minutes: 2 });
  let held = false;
  net.runs.holdWhile(() => held);
  net.towers.wake("/app", "Work");
  const run = await net.run();
  held = true;
  net.towers.wake("/web", "Work");
  for (let minute = 0; minute < 4; minute++) await net.pass(1);
  expect([run.now().ended, await net.starting()]).toEqual([false, []]);
  held = false;
  net.runs.schedule();
  expect(await net.starting()).toEqual(["tower-web"]);
});
