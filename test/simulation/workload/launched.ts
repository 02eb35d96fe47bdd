/** The pis that the net starts: subagents, and the runs of towers and the head. */
import { Pi } from "../world/pi.ts";
import { commitWork, tools } from "./tools.ts";

const childTools = new Set(["send", "claim", "release", "write", "heavy"]);

async function subagentMind(pi, _news, { name, kind, worktree }) {
  const { world, file } = pi;
  const { dice, settings } = world;
  const tool = !world.isCalm && dice.chance(0.5) && dice.weighted(settings.tools);
  if (childTools.has(tool)) await tools[tool](pi);
  else if (tool === "ask") await pi.showingDialog("Go on?", () => world.time.sleep(500));
  if (tool) return true;
  if (worktree) commitWork(world, world.repositories.get(worktree.repository), name);
  file.lastWords = kind === "reviewer" ? dice.weighted({ "NO VETO": 6, "VETO: no": 1, "Hm.": 1 }) : "Done.";
  return false;
}

/** It answers what it is asked, by and large. While faults strike it also dawdles, and forgets things. */
async function deskMind(pi, news) {
  const { world, orders } = pi;
  const { dice, isCalm } = world;
  const sometimes = (chance) => !isCalm && dice.chance(chance);
  const isHead = pi.profile.position === "head";
  const basis = /\bk-\w{10}/.exec(news[0]?.text)?.[0];
  const snoozes = world.settings.snoozes && !isCalm;
  const reply = (to) => () => pi.call("tower.reply", { to, message: "Go ahead.", basis });
  const send = (workspace) => () => pi.call("tower.send", { workspace, message: "See to it." });
  for (const { id, kind, header } of news) {
    if (isHead && header.includes("from the boss")) orders.push(send([...world.repositories.keys()]));
    else if (kind === "instruction" && sometimes(0.4))
      orders.push(reply(dice.pick(world.pis().filter(({ session, cwd }) => session && cwd === pi.cwd))?.id ?? id));
    else if (header.includes("waits for your reply") && !sometimes(0.2)) orders.push(reply(id));
    if (!isHead && kind === "blocked" && sometimes(0.2)) orders.push(send(dice.pick([...world.repositories.keys()])));
  }
  if (sometimes(0.03)) await world.time.sleep(200_000);
  const order = orders.shift();
  let goesOn = order !== undefined;
  if (order) await order();
  else if (!isHead && !sometimes(0.25)) {
    const { refusal } = await pi.call("tower.done", {
      note: "Fine.",
      ...((snoozes || sometimes(0.2)) && { wakeAfter: snoozes ? 0.001 : 0.02 }),
    });
    goesOn = refusal !== undefined && refusal.code !== "run-over" && refusal.code !== "forbidden";
    if (refusal?.code === "reply-owed") orders.push(...[...new Set(refusal.message.match(/\bm-\w{10}/g))].map(reply));
  }
  const { result } = await pi.call("run.turn", { said: goesOn ? "" : "All is well." });
  if (result?.goOn === false) pi.abort();
  return goesOn;
}

export function launchPi(world, { actor, run, cwd, transcript }, { tab, token }) {
  const { chart, name, context } = world.disk.actors.get(actor);
  const isRun = chart === "run";
  const process = world.computer.spawn(isRun ? actor : name, { tab, isRun, launchedFor: actor });
  world.say(process.name, `starts as process ${process.pid}`);
  world.record.launched(name);
  const mind = isRun
    ? (pi, news) => (world.deskMind ?? deskMind)(pi, news)
    : (pi, news) => subagentMind(pi, news, context);
  function begin(stage, place) {
    const file = world.fileAt(place.transcript);
    process.launch = `${stage}:${token}`;
    const pi = new Pi(world, process, { file, cwd: place.cwd, mind });
    pi.membership.onPush("wake", (wake) => {
      pi.end();
      begin(wake.stage, wake);
    });
  }
  // One that hangs comes round at last, long after it was given up.
  const ms = world.faults.strikes("pi hangs at its start") ? 150_000 : world.dice.between(20, 600);
  world.time.after(ms, () => begin(run, { cwd, transcript }), process);
  return process;
}
