import { configSchema } from "../../../src/server/config.ts";
import { Line } from "../world/line.ts";
import { Repository } from "../world/repository.ts";
import { bossActs } from "./boss.ts";
import { openSession, sessionActs } from "./sessions.ts";
import { tools } from "./tools.ts";

/** What a seed is mostly about: the weights of agents' tools, and of what the humans do. */
const themes = {
  roles: {
    tools: { promote: 5, duty: 3, rename: 1, send: 2, dispatch: 1, plan: 1 },
    acts: {
      promote: 2,
      movePane: 2,
      open: 2,
      resume: 3,
      quit: 1,
      leave: 1,
      newConversation: 1,
      switchSession: 2,
      meddle: 1,
    },
  },
  mail: {
    tools: { send: 8, broadcast: 1, dispatch: 1 },
    acts: { send: 3, resume: 3, quit: 1, escape: 1, newConversation: 1, leave: 1 },
  },
  subagents: {
    tools: { plan: 3, finishPlan: 1, dispatch: 8, interruptChild: 1, resumeChild: 3, send: 2, duty: 0.5 },
    acts: { resume: 3, quit: 1, meddle: 1, movePane: 0.5, newConversation: 0.5 },
  },
  towers: {
    tools: { callTower: 6, broadcast: 1, promote: 1, write: 1 },
    acts: { talk: 3, talkToHead: 3, meddle: 3, answer: 2, resume: 1, pause: 0.5 },
  },
  claims: {
    tools: { claim: 8, release: 3, write: 1, dispatch: 1 },
    acts: { resume: 3, open: 1, quit: 1, leave: 0.5, meddle: 1 },
  },
  slots: { tools: { heavy: 8, queueCar: 1 }, acts: { pause: 1, resume: 1 } },
  trains: {
    tools: { queueCar: 8, withdrawCar: 1, mindTrain: 2 },
    acts: {
      queueCars: 8,
      pullCar: 3,
      depart: 1,
      disturbBase: 3,
      meddle: 1.5,
      answer: 4,
      waitForTrains: 0.5,
      resume: 1,
    },
  },
  money: {
    tools: { plan: 2, dispatch: 6, callTower: 4, send: 1 },
    acts: { budget: 5, answer: 4, talk: 2, auto: 1, meddle: 1, resume: 1 },
  },
  queue: {
    tools: { ask: 5, dialog: 3, callTower: 1 },
    acts: { answer: 5, auto: 3, remember: 1, escape: 1, resume: 2, quit: 0.5 },
  },
};

const usual = configSchema.parse({});

function rulesOf(dice) {
  const remote = dice.chance(0.35) && "origin";
  const steps = {
    run: "run",
    ...(dice.chance(0.5) && { verify: "verify" }),
    ...(dice.chance(0.5) && { rollback: "rollback" }),
  };
  return {
    base: "main",
    check: "check",
    slots: dice.pick([1, 1, 2, 3]),
    retries: dice.pick([0, 0, 1]),
    maxCars: dice.pick([2, 4, 32]),
    departAfterSeconds: dice.pick([0, 1, 3]),
    squash: dice.chance(0.2),
    review: dice.chance(0.12),
    remote,
    pullRequest: Boolean(remote) && dice.chance(0.35),
    ...(dice.chance(0.3) && { deploy: { ...steps, approve: dice.chance(0.5) } }),
  };
}

/** Draws the seed's themes, its settings, which are tight so that limits are met, and its repositories. */
export function setStage(world) {
  const { dice } = world;
  const names = [...Object.keys(themes), "trains", "subagents", "towers"];
  const chosen = dice.chance(0.4) ? [dice.pick(names), dice.pick(names)] : [dice.pick(names)];
  const weights = (part) => Object.assign({}, ...chosen.map((name) => themes[name][part]));
  world.settings = {
    themes: chosen,
    tools: weights("tools"),
    acts: weights("acts"),
    childPanes: dice.chance(0.4),
    reportsTurns: chosen.includes("money"),
    snoozes: dice.chance(0.03),
  };
  world.config = {
    ...usual,
    limits: { ...usual.limits, children: dice.pick([1, 2, 8]), inbox: dice.pick([3, 1000]) },
    // Seconds, so that records go and silence counts while the day lasts. No simulated pi answers a probe.
    keepDays: dice.chance(0.25) ? dice.pick([6, 30]) / 86_400 : null,
    stalls: dice.chance(0.15)
      ? { quietMinutes: 0.04, toolMinutes: 1, backoffMinutes: 0.05 }
      : { ...usual.stalls, quietMinutes: 600 },
    budget: { ...usual.budget, dailyUsd: world.settings.reportsTurns ? dice.pick([4, 50]) : null },
    slots: { ...usual.slots, max: dice.pick([1, 2, 3]) },
    towerRuns: {
      ...usual.towerRuns,
      max: dice.pick([1, 4]),
      spare: dice.chance(0.3),
      turns: dice.pick([3, 40]),
      minutes: 2,
    },
  };
  world.say("", `A day of ${chosen.join(" and ")}.`);
  for (const path of dice.chance(0.3) ? ["/shop", "/blog"] : ["/shop"]) {
    world.repositories.set(path, new Repository(world, path, rulesOf(dice)));
    world.say("git", `${path} has the rules ${world.repositories.get(path).rules()}`);
  }
  const terminal = world.computer.spawn("boss");
  world.boss = new Line(world, terminal, { hello: () => ({ cwd: "/shop", env: {} }) });
}

function prompt(world) {
  const { dice, settings } = world;
  const pi = dice.pick(world.sessions.filter(({ pi }) => pi.process.alive))?.pi;
  pi?.order(...Array.from({ length: 1 + dice.below(3) }, () => tools[dice.weighted(settings.tools)]));
}

/** The part of a seed in which faults strike. */
export async function playDay(world) {
  const { dice, time, settings, faults } = world;
  const isCrowded = settings.themes.some((name) => ["roles", "mail", "claims"].includes(name));
  for (let count = (isCrowded ? 2 : 1) + dice.below(2); count > 0; count--) openSession(world);
  const pace = dice.pick([300, 2000, 8000]);
  for (let moves = 6 + dice.below(10); moves > 0; moves--) {
    await time.sleep(dice.between(20, pace), null);
    if (dice.chance(0.5)) prompt(world);
    else {
      const act = dice.weighted(settings.acts);
      void (bossActs[act] ?? sessionActs[act])(world);
    }
    if (dice.chance(0.4)) faults.plan();
  }
  await time.sleep(dice.between(100, 15_000), null);
}
