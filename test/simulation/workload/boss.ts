/** What the boss does, through `sb` and in git. */
import { charts } from "../../../machines/charts.ts";
import { base } from "../world/repository.ts";
import { commitWork, sendLetter, someAgent } from "./tools.ts";

const bossEvents = new Map(charts.map(({ name, bossEvents }) => [name, Object.keys(bossEvents)]));
const someRepository = ({ dice, repositories }) => dice.pick([...repositories.values()]);

/** Answers an item as `sb queue` shows it. */
export function answer({ boss, dice }, { id, kind, questions, takes }) {
  if (kind === "idle" || (kind === "failed" && !takes.includes("pick"))) return boss.call("queue.dismiss", { id });
  return boss.call("queue.answer", { id, answer: dice.pick(questions[0]?.options ?? ["allow", "deny"]) });
}

/** A commit straight onto the base, which no train made. */
export function commitOnBase(world, repository, files, { pushed = true } = {}) {
  const commit = repository.change(pushed ? repository.tip() : repository.refs.get(base), files);
  world.say(
    "boss",
    `commits ${commit} on the base of ${repository.path}: ${Object.entries(files)}${pushed ? "" : ", unpushed"}`,
  );
  repository.refs.set(base, commit);
  if (repository.remote && pushed) repository.remote = commit;
}

export const bossActs = {
  send: (world) => sendLetter(world, null, (message) => world.boss.call("send", { to: someAgent(world), message })),
  promote: (world) => world.boss.call("session.promote", { who: someAgent(world) }),
  talk: (world) =>
    world.boss.call("tower", { text: "How is it going?", workspace: someRepository(world).path, wait: 0 }),
  remember: (world) => world.boss.call("memory.add", { text: "Prefer this.", workspace: someRepository(world).path }),
  talkToHead: ({ boss }) => boss.call("head", { text: "Tidy up everywhere.", wait: 0 }),
  pause: (world) => world.boss.call(world.living("pause").length > 0 ? "resume" : "pause", {}),
  budget(world) {
    const { boss, dice } = world;
    const scope = dice.pick(["launched", "net", "workspace", "agent"]);
    const whose = { scope, ...(scope === "agent" && { who: someAgent(world) }) };
    if (dice.chance(0.25)) return boss.call("budget.remove", whose);
    return boss.call("budget.set", { ...whose, usd: dice.between(1, 8), total: dice.chance(0.3) });
  },
  auto(world) {
    const { boss, dice } = world;
    if (world.living("auto").length > 0 && dice.chance(0.6)) return boss.call("auto.off", {});
    return boss.call("auto.on", dice.chance(0.3) ? { until: "5s" } : {});
  },

  /** Sends any actor any of the boss's events. */
  meddle(world) {
    const actor = world.dice.pick(world.living("session", "subagent", "tower", "head", "run", "claim", "train", "car"));
    return (
      actor && world.boss.call("actor.send", { who: actor.id, event: world.dice.pick(bossEvents.get(actor.chart)) })
    );
  },

  async answer(world) {
    const { boss, dice } = world;
    const item = dice.pick((await boss.call("queue", { all: true })).result ?? []);
    if (!item) return;
    const how = dice.weighted({ answer: 8, skip: 1, dismiss: 1, reply: 1 });
    if (how === "answer") await answer(world, item);
    else if (how === "reply") await boss.call("queue.answer", { id: item.id, reply: "Carry on." });
    else await boss.call(`queue.${how}`, { id: item.id, ...(how === "skip" && { minutes: 0.05 }) });
  },

  queueCars(world) {
    const { dice } = world;
    const repository = someRepository(world);
    const branches = Array.from({ length: 1 + dice.below(4) }, () => world.newName("branch-"));
    for (const branch of branches) commitWork(world, repository, branch);
    const ahead = dice.chance(0.15) && dice.pick(world.living("car"))?.context.branch;
    return world.boss.call("train.add", {
      repo: repository.path,
      branches,
      alone: dice.chance(0.1),
      after: ahead ? [ahead] : [],
    });
  },
  pullCar(world) {
    const car = world.dice.pick(world.living("car"))?.context;
    const action = world.dice.pick(["withdraw", "hold", "hold", "release", "return"]);
    return car && world.boss.call(`train.${action}`, { repo: car.repository, branch: car.branch });
  },
  depart: (world) => world.boss.call("train.depart", { repo: someRepository(world).path }),
  waitForTrains: (world) => world.boss.call("train.wait", { repo: someRepository(world).path }),

  disturbBase(world) {
    const repository = someRepository(world);
    const how = world.dice.pick(["commit", "commit", "break", "obstruct", "unpushed", "unreachable"]);
    if (how === "obstruct") repository.obstacle = repository.obstacle ? null : "a rebase is under way.";
    else if (how === "unreachable") repository.isUnreachable = !repository.isUnreachable;
    else {
      const files = how === "break" ? { broken: "bad" } : { shared: world.newName("line-") };
      return commitOnBase(world, repository, files, { pushed: how !== "unpushed" });
    }
    world.say(
      "git",
      `${repository.path}: ${repository.obstacle ?? "no obstacle"}; unreachable: ${repository.isUnreachable}`,
    );
  },
};
