/** Bugs that seeds have found, each as the shortest day that shows it. The same invariants judge them. */
import { projectFileName } from "../../../machines/train/project.ts";
import { base } from "../world/repository.ts";
import { commitOnBase } from "./boss.ts";
import { openSession, sessionActs, switchTo } from "./sessions.ts";
import { tools } from "./tools.ts";

const repo = "/shop";

function when({ time }, find) {
  const tooLate = time.sleep(600_000, null).then(() => Promise.reject(new Error(`the scene never came to ${find}`)));
  return Promise.race([time.until(find), tooLate]);
}

const actorIn = (world, chart, state) =>
  when(world, () => world.living(chart).find(({ value }) => value.includes(state)));

async function joined(world) {
  const session = openSession(world);
  await when(world, () => session.pi.id && world.boss.connected);
  return session.pi;
}

/** Has a pi take one turn, and waits for that. */
const turn = (pi, work) => new Promise((resolve) => pi.order(async () => resolve(await work(pi))));

async function crash(world, { id }, times) {
  world.server.crashActor(id, times);
  await world.time.sleep(1, null);
}

async function withFullDisk({ disk, time }, ms, begin = () => {}) {
  disk.full = "commit";
  begin();
  await time.sleep(ms, null);
  disk.full = null;
}

const scout = (name) => (pi) =>
  pi.call("subagent.start", {
    name,
    agent: "scout",
    task: "Look.",
    launcher: { model: null, models: [], trusted: null },
  });

async function openLine(world, rules) {
  const repository = world.repositories.get(repo);
  const file = {
    base: "main",
    check: "check",
    departAfterSeconds: 1,
    remote: repository.remote ? "origin" : false,
    ...rules,
  };
  commitOnBase(world, repository, { [projectFileName]: JSON.stringify(file) });
  await when(world, () => world.boss.connected);
  return (branch) => {
    repository.refs.set(`refs/heads/${branch}`, repository.change(repository.refs.get(base), { [branch]: "good" }));
    return world.boss.call("train.add", { repo, branches: [branch] });
  };
}

/** The head hands an instruction to a main's tower, whose run the scene then plays. */
async function instructTower(world) {
  const pi = await joined(world);
  const send = (who, event) => world.boss.call("actor.send", { who, event });
  const briefed = (kind) =>
    when(world, () =>
      world
        .pis()
        .find(({ profile, id }) => profile.position === kind && world.disk.actors.get(id).value.includes("briefed")),
    );
  world.deskMind = async () => world.time.sleep(60_000);
  await turn(pi, tools.promote);
  await world.boss.call("head", { text: "Tidy up.", wait: 0 });
  await (await briefed("head")).call("tower.send", { workspace: pi.cwd, message: "See to it." });
  await send("head", "interrupt");
  return { pi, send, briefed, run: await briefed("tower") };
}

async function dropReport(world, { isRead }) {
  const { pi, send, briefed, run } = await instructTower(world);
  await run.call("tower.reply", { to: pi.id, message: "Do it." });
  await run.call("tower.done", {});
  world.computer.kill(run.process);
  if (isRead) await briefed("tower");
  else await actorIn(world, "run", "starting");
  const tower = await actorIn(world, "tower", "running");
  await send(tower.id, "interrupt");
  await actorIn(world, "tower", "parked");
  await send(tower.id, "drop");
  world.deskMind = undefined;
  world.computer.kill(pi.process);
}

export const scenes = {
  async "a question that the disk did not take is refused, and its asker can hang up"(world) {
    await turn(await joined(world), (pi) => withFullDisk(world, 20, () => tools.ask(pi)));
    await when(world, () => world.pis()[0].line.open.size === 0);
    world.computer.kill(world.pis()[0].process);
  },

  async "a subagent ends although the disk refused its first confirmation"(world) {
    await turn(await joined(world), scout("a"));
    await when(world, () => world.pis().some(({ file, session }) => !session && file.entries.length > 0));
    await withFullDisk(world, 20);
  },

  async "a session does not crash with its held item, nor when that is replaced"(world) {
    const pi = await joined(world);
    for (const _ of ["first", "second"]) {
      await turn(pi, () => {});
      await crash(
        world,
        await when(world, () => world.living("item").find(({ context }) => context.actor === pi.id)),
        4,
      );
    }
  },

  async "the item about a held actor goes in the commit that releases it"(world) {
    const pi = await joined(world);
    await crash(world, pi, 4);
    const committed = world.record.committed.bind(world.record);
    world.record.committed = (actors) => {
      world.record.committed = committed;
      world.killServer();
      committed(actors);
    };
    await world.boss.call("actor.release", { who: pi.id });
  },

  async "a session that was held after its end can be released, and resumed"(world) {
    const pi = await joined(world);
    world.computer.kill(pi.process);
    await when(world, () => world.living("session").length === 0);
    await crash(world, pi, 4);
    sessionActs.resume(world);
  },

  async "a session ends when its pi switches to one that is open elsewhere"(world) {
    const [ada, bob] = [await joined(world), await joined(world)];
    switchTo(world, ada.session, { ...bob.session });
    await world.time.sleep(1000, null);
  },

  async "a session is found dead although the disk did not take its farewell"(world) {
    const pi = await joined(world);
    await world.time.sleep(100, null);
    await withFullDisk(world, 20, () => {
      void pi.call("session.quit", {});
      world.computer.kill(pi.process);
    });
  },

  async "a waiting slot, claim or subagent that crashed still gets its turn"(world) {
    Object.assign(world.config.limits, { children: 1 });
    const [ada, bob] = [await joined(world), await joined(world)];
    await world.boss.call("pause", {});
    await turn(ada, tools.heavy);
    await crash(world, await actorIn(world, "slot", "waiting"), 1);
    for (const pi of [ada, bob]) await turn(pi, () => pi.call("claims.change", { claim: ["lock:db"] }));
    await crash(world, await actorIn(world, "claim", "waiting"), 4);
    await turn(ada, () => ada.call("claims.release", {}));
    await turn(ada, () => Promise.all([scout("a")(ada), scout("b")(ada)]));
    await crash(world, await actorIn(world, "subagent", "queued"), 4);
    await when(world, () => world.living("subagent").length === 1);
  },

  async "a held car neither boards, nor is taken off its train by a refused command"(world) {
    const queue = await openLine(world, { review: true });
    await queue("a");
    await crash(world, await actorIn(world, "car", "waiting"), 4);
    await queue("b");
    await crash(
      world,
      await when(world, () =>
        world.living("car").find(({ name, value }) => name === "car b" && value.includes("riding")),
      ),
      4,
    );
    await world.boss.call("train.withdraw", { repo, branch: "b" });
    await world.time.sleep(20_000, null);
  },

  async "a held car leaves its train with the car that it depends on"(world) {
    const queue = await openLine(world, {});
    await queue("a");
    const repository = world.repositories.get(repo);
    repository.refs.set("refs/heads/b", repository.change(repository.refs.get("refs/heads/a"), { b: "good" }));
    await world.boss.call("train.add", { repo, branches: ["b"] });
    await actorIn(world, "car", "riding");
    await crash(world, world.living("car").at(-1), 4);
    await world.boss.call("train.withdraw", { repo, branch: "a" });
    await world.time.sleep(20_000, null);
    if (repository.filesAt(repository.tip()).a) throw new Error("the withdrawn car's work has landed");
  },

  async "of two trains that began in the same millisecond, the older is not deployed over the newer"(world) {
    const queue = await openLine(world, { deploy: { run: "run" }, departAfterSeconds: 0 });
    for (const branch of ["a", "b"]) {
      await queue(branch);
      await when(world, () => world.living("car").length === 0);
    }
    for (const { id } of world.living("train").reverse()) {
      await world.boss.call("actor.send", { who: id, event: "deploy" });
      await world.time.sleep(5000, null);
    }
  },

  async "the head hears when a tower is closed with its answer left to an alarm"(world) {
    const { send, run } = await instructTower(world);
    await run.call("tower.done", { wakeAfter: 5 });
    world.computer.kill(run.process);
    await send((await actorIn(world, "tower", "idle")).id, "close");
    world.deskMind = undefined;
  },

  async "a tower gets one run, however many commits fail as it is due"(world) {
    await when(world, () => world.boss.connected);
    const talk = () => world.boss.call("tower", { text: "Well?", workspace: repo, wait: 0 });
    world.config.towerRuns.max = 4;
    await world.boss.call("tower", { workspace: repo });
    await withFullDisk(world, 900, talk);
    await talk();
    await world.time.sleep(2000, null);
  },

  async "a tower that is released handles what came while it was held"(world) {
    const pi = await joined(world);
    const call = (message) => pi.call("tower.call", { message });
    await turn(pi, async () => {
      await call("Stuck.");
      await crash(world, await actorIn(world, "tower", "running"), 4);
      await actorIn(world, "run", "briefed");
      await call("Still stuck.");
    });
    await when(world, () => !world.living("run").some(({ context }) => context.desk));
  },

  async "an ended actor that is held outlasts retention, so its item can be answered"(world) {
    world.config.keepDays = 6 / 86_400;
    const pi = await joined(world);
    const { id } = pi;
    world.computer.kill(pi.process);
    await when(world, () => world.living("session").length === 0);
    await crash(world, { id }, 4);
    await world.time.sleep(60_000, null);
  },

  "the head hears of it when the boss drops the report that a tower's answer waited for": (world) =>
    dropReport(world, { isRead: true }),

  "the head hears of it when that report is dropped before any run has read it": (world) =>
    dropReport(world, { isRead: false }),
};
