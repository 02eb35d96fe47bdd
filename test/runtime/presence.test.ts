import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test } from "vitest";
import { createMachine } from "xstate";
import { Presence } from "../../actors/presence/presence.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

const agentChart = {
  name: "agent",
  machine: createMachine({
    initial: "online",
    on: { connected: ".online" },
    states: { online: { on: { disconnected: "away" } }, away: {} },
  }),
  describe: () => ({ position: null, name: "a", process: { pid: 2, start: "1" } }),
};

test("an old socket that closes while the new hello commits leaves the agent online, unless no link follows", async () => {
  const runtime = bareRuntime([agentChart]).open();
  const presence = new Presence(runtime, { isAlive: () => true });
  presence.register(agentChart, { profile: () => ({}) });
  const [old, next] = [{ close() {} }, { close() {} }];
  presence.attach(runtime.create(agentChart, "a", {}), old);
  await runtime.transaction.committed();

  async function reconnect(closing, opening) {
    const agent = runtime.ask(agentChart, "a", { type: "connected" });
    presence.detach("a", closing);
    await runtime.transaction.committed();
    if (opening) presence.attach(agent, opening);
    await nextTick();
    await runtime.transaction.committed();
    return runtime.actors.get("a").configuration.leaves;
  }
  expect(await reconnect(old, next)).toEqual(["online"]);
  expect(await reconnect(next, null)).toEqual(["away"]);
});
