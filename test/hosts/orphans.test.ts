import { expect, test } from "vitest";
import { gate, say } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { briefOf, main, towerNet } from "../tower/real-net.ts";

test("the result of a launcher that stays away goes to its tab's main, else to the tower", async () => {
  const net = await startNet(towerNet({ orphanWaitMinutes: 0 }));
  const cwd = net.repo();
  const chief = await main(net, "chief", cwd, { STRAW_BOSS_TAB: "a" });
  async function orphan(name, env) {
    const launcher = await net.agent(`launcher of ${name}`, { cwd, env });
    const work = gate(say(`Findings of ${name}`));
    const facts = { model: null, models: [], trusted: null };
    await launcher.request("subagent.start", { name, agent: "scout", task: net.model.script(work), launcher: facts });
    await work.reached;
    await launcher.request("session.leave", {});
    work.open();
  }
  await Promise.all([orphan("near", { STRAW_BOSS_TAB: "a" }), orphan("alone")]);

  expect((await chief.received("Findings of near")).content).toContain('its launcher "launcher of near" has ended');
  const woken = await net.model.request(({ messages }) =>
    messages.some(({ text }) => /\[sb brief[\s\S]*Findings of alone/.test(text)),
  );
  expect(briefOf(woken)).not.toContain("Findings of near");
});
