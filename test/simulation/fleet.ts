import { Holds } from "../../actors/fleet/holds.ts";
import { Slots } from "../../actors/slots/slots.ts";
import { Budgets } from "../../actors/spend/budgets.ts";
import { Ledger } from "../../actors/spend/ledger.ts";
import { Limits } from "../../actors/spend/limits.ts";
import { Spend } from "../../actors/spend/spend.ts";
import { Stalls } from "../../actors/stall/stalls.ts";
import { nothing } from "../../machines/spend/amounts.ts";
import { slotsHandlers } from "../../src/server/commands/slots.ts";
import { spendHandlers } from "../../src/server/commands/spend.ts";

function slotsOf(world, core) {
  const { computer, record } = world;
  const endCommands = (matches) =>
    world.outside(world.dice.between(1, 40), () => {
      for (const command of computer.all(matches)) computer.kill(command);
    });
  const procs = {
    own: async ({ signal }, work) => signal?.throwIfAborted() ?? work("token"),
    endSlot: (id) => endCommands(({ slot }) => slot === id),
  };
  const ports = { variables: (slot) => ({ slot }), wasGivenBack: (slot) => record.givenBack.has(slot), forget() {} };
  return new Slots(core, procs, ports, world.config.slots.max);
}

const spenderOf = ({ id, about: { name, parent, tab, workspace } }) => ({
  agent: id,
  name,
  parent,
  tab,
  workspace,
  task: null,
  launched: true,
});

/** Each model call costs a dollar. */
const chargesOf =
  (world) =>
  (transcript, { offset }) =>
    world.outside(world.dice.between(1, 10), () => {
      const { calls } = world.fileAt(transcript);
      const charges = calls.slice(offset).map((at) => ({ ...nothing, at, model: "model", cost: 1, calls: 1 }));
      return { charges, cursor: { offset: calls.length, forkedAt: 0 } };
    });

/** `src/fleet/wire.ts`, without the process table and the reaper. */
export function wireFleet(world, { core, config, tokens, tower, queue, dispatcher }) {
  const { runtime } = core;
  const [slots, holds, ledger] = [slotsOf(world, core), new Holds(core, spenderOf), new Ledger(runtime)];
  const warnings = queue.items.topic("budget-warning", () => {});
  const budgets = new Budgets(core, ledger, config.budget, {
    raise: (key, text) => warnings.raise({ key, text, actor: null, kind: "failed" }),
    withdraw: (key) => warnings.withdraw(key),
  });
  const spend = new Spend(runtime, { ledger, budgets, spenderOf, readers: { pi: chargesOf(world) } });
  tower.runs.holdWhile((id) => holds.reasonFor(id) !== null);
  holds.onChange(() => tower.runs.schedule());
  const stalls = new Stalls(core, {
    settings: config.stalls,
    holds,
    slots,
    procs: { measure: () => world.outside(world.dice.between(1, 40), () => []) },
    hasTower: (workspace) => tower.towers.find(workspace) !== undefined,
    tellTower: (workspace, text) => void tower.towers.wake(workspace, text),
  });
  const fleet = {
    slots,
    holds,
    budgets,
    spend,
    stalls,
    limits: new Limits(runtime, config.usageLimits),
    outfit: { update() {} },
  };
  dispatcher.handle({ ...slotsHandlers(core, slots, tokens), ...spendHandlers(core, fleet) });
  return fleet;
}
