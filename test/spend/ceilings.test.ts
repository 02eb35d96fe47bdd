import { expect, test } from "vitest";
import { Holds } from "../../actors/fleet/holds.ts";
import { Breakers } from "../../actors/spend/breakers.ts";
import { Budgets } from "../../actors/spend/budgets.ts";
import { Ledger } from "../../actors/spend/ledger.ts";
import { openingChart } from "../../machines/hosts/opening.ts";
import { nextMidnight, nothing } from "../../machines/spend/amounts.ts";
import { budgetChart } from "../../machines/spend/budget-chart.ts";
import { playedNet } from "../tower/played-net.ts";

const spenderOf = ({ id, about }) => ({ ...about, agent: id, launched: true });

test.each(["runs", "is down"])(
  "midnight lifts a daily budget and starts it afresh, while the server %s",
  async (how) => {
    const net = playedNet();
    const { id } = net.main("lead");
    function startBudgets() {
      const ledger = new Ledger(net.runtime);
      const settings = { dailyUsd: 10, dailyUnpricedTokens: null, warnAt: 0.8 };
      const budgets = new Budgets(net, ledger, settings, { raise() {}, withdraw() {} });
      const holds = new Holds(net, spenderOf);
      budgets.start();
      return {
        now: () => [budgets.views()[0].spent.cost, budgets.views()[0].state, holds.reasonFor(id) !== null],
        spend(cost, at = net.clock.now()) {
          const [spender, charges] = [spenderOf(net.runtime.actors.get(id)), [{ ...nothing, cost, at, model: "m" }]];
          budgets.charge(spender, charges);
          ledger.book(spender, charges, `${cost}`);
        },
      };
    }
    let budget = startBudgets();
    const midnight = nextMidnight(net.clock.now());
    budget.spend(11);
    await net.settle();
    net.clock.advance(midnight - net.clock.now() - 1);
    await net.settle();
    expect(budget.now()).toEqual([11, "exhausted", true]);

    if (how === "is down") net.clock.forgetTimers();
    net.clock.advance(1);
    await net.settle();
    if (how === "is down") {
      net.start();
      budget = startBudgets();
    }
    budget.spend(50, midnight - 1);
    expect(budget.now()).toEqual([0, "within", false]);
    budget.spend(10);
    await net.settle();
    expect(budget.now()).toEqual([10, "exhausted", true]);
  },
);

test("raising the dollars of the agents that the net starts keeps the bound on models without a price", () => {
  const net = playedNet();
  const { id } = net.main("lead");
  const settings = { dailyUsd: 10, dailyUnpricedTokens: 1000, warnAt: 0.8 };
  const budgets = new Budgets(net, new Ledger(net.runtime), settings, { raise() {}, withdraw() {} });
  const set = (ceiling) => budgets.set({ scope: "launched", target: null, label: "launched", per: "day", ceiling });
  expect(set({ tokens: 5000 }).ceiling).toEqual({ tokens: 5000 });
  set({ cost: 100 });
  const charge = { ...nothing, tokens: 1000, unpricedTokens: 1000, at: net.clock.now(), model: "m" };
  budgets.charge(spenderOf(net.runtime.actors.get(id)), [charge]);
  expect(budgets.views()).toMatchObject([{ ceiling: { cost: 100 }, state: "exhausted" }]);
});

test("a tab's budget follows its sessions into the tab that a restore makes, with its sum and its waiver, and covers no others", async () => {
  const net = playedNet();
  const ledger = new Ledger(net.runtime);
  const budgets = new Budgets(net, ledger, { warnAt: 0.8 }, { raise() {}, withdraw() {} });
  const holds = new Holds(net, spenderOf);
  const [lead, other] = ["lead", "other"].map((name) => net.runtime.actors.get(net.main(name).id));
  function spend({ id }, cost) {
    const spender = spenderOf(net.runtime.actors.get(id));
    const charges = [{ ...nothing, cost, at: net.clock.now(), model: "m" }];
    budgets.charge(spender, charges);
    ledger.book(spender, charges, `${cost}`);
  }
  async function returnIn({ id, about, context }, tab) {
    net.sessions.ask(id, { type: "died", pid: about.process.pid });
    net.sessions.join({ ...context, tab });
    await net.settle();
  }
  const set = (target) => budgets.set({ scope: "tab", target, label: "the tab", per: "total", ceiling: { cost: 10 } });
  spend(lead, 11);
  const { id: alarm } = set(lead.about.tab);
  await returnIn(lead, "anew");
  expect(budgets.views()).toMatchObject([{ target: "anew", spent: { cost: 11 }, state: "exhausted" }]);

  // A host gives the old id to another tab.
  await net.pass(24 * 60);
  await returnIn(other, lead.about.tab);
  spend(other, 100);
  expect([lead, other].map(({ id }) => holds.reasonFor(id))).toEqual([expect.stringContaining("the tab"), null]);

  net.runtime.ask(budgetChart, alarm, { type: "waive" });
  await returnIn(lead, "again");
  expect(budgets.views()).toMatchObject([{ target: "again", spent: { cost: 11 }, state: "waived" }]);
  expect(set("again").spent.cost).toBe(11);

  await returnIn(lead, lead.about.tab);
  expect([budgets.views()[0].target, holds.reasonFor(other.id)]).toEqual(["again", null]);
});

test("the mains that a tower opens count towards its spawn breaker, and restored ones do not", async () => {
  const net = playedNet();
  const lead = net.main("lead");
  const tower = net.towers.open("/app");
  new Breakers(net, { exchanges: null, spawns: null, respawns: 2, windowMinutes: 10 });
  const holds = new Holds(net, spenderOf);
  const open = (id, opener, resumes = null) =>
    net.runtime.create(openingChart, id, { id, opener, resumes, workspace: "/app", label: id, duty: "coordinator" });

  open("first", tower.id);
  open("bosses", null);
  open("restored", tower.id, lead.id);
  expect(holds.reasonFor(tower.id)).toBe(null);
  open("second", tower.id);
  expect([tower.id, lead.id].map((id) => holds.reasonFor(id))).toEqual([expect.stringContaining("spawn storm"), null]);
  await net.settle();
});
