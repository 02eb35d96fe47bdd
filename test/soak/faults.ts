import { sleep, untilNothing } from "./tally.ts";

function signal(pid, name) {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (error.code !== "ESRCH") throw error;
  }
}

/**
 * Each fault has a weight, and a function that aims it. Aiming needs a server that answers, so a round aims all its
 * faults first. The aim returns the function that strikes, and that returns what heals, unless the net must do so.
 */
export function faultsOf({ killed, spared, relay, disk }, pick) {
  const anyPi = async () => pick([...killed.hands, ...spared.hands]).pi.pid;
  const kill = (find) => async () => {
    const pid = await find();
    return () => signal(pid, "SIGKILL");
  };
  const stop = (find) => async () => {
    const pid = await find();
    return () => {
      signal(pid, "SIGSTOP");
      return () => signal(pid, "SIGCONT");
    };
  };
  /** They end within a second, so one is started for the purpose, and kept at work. */
  async function headlessPi() {
    const site = pick([killed, spared]);
    const { id } = pick(site.hands);
    let pid;
    const release = site.holdChildren();
    let looks = 0;
    await untilNothing(async () => {
      // The scripted model follows one order of those that reach it together.
      if (looks++ % 20 === 0) await site.ask("send", { to: id, message: "Now start scout" });
      pid = (await site.ask("actor.ls")).find((actor) => actor.parent === id && actor.pid)?.pid;
      return !pid && "a subagent";
    }).finally(() => setTimeout(release, 1000));
    return pid;
  }
  return {
    "kill -9 of a pi": [4, kill(anyPi)],
    "kill -9 of a subagent": [1, kill(headlessPi)],
    "kill -9 of a server": [4, kill(() => killed.serverPid())],
    "kill -9 of the relay": [
      2,
      async () => () => {
        signal(relay.process.pid, "SIGKILL");
        return () => relay.exited.then(() => relay.start());
      },
    ],
    "SIGSTOP of a pi": [2, stop(anyPi)],
    "SIGSTOP of a server": [2, stop(() => pick([killed, spared]).serverPid())],
    "SIGSTOP of the relay": [1, stop(async () => relay.process.pid)],
    "full disk": [
      3,
      async () => () => {
        disk.fill();
        return () => disk.free();
      },
    ],
  };
}

/** One to three faults at once, for up to eight seconds. Returns their names once all are healed. */
export async function strike(faults, random, pick) {
  const urn = Object.entries(faults).flatMap(([name, [weight]]) => Array(weight).fill(name));
  const drawn = new Set(Array.from({ length: 1 + Math.floor(random() * 3) }, () => pick(urn)));
  const names = Object.keys(faults).filter((name) => drawn.has(name));
  const aimed = [];
  for (const name of names) aimed.push(await faults[name][1]());
  const heals = aimed.map((hit) => hit());
  await sleep(500 + random() * 7500);
  // The disk first, so that the relay can start.
  for (const heal of heals.reverse()) await heal?.();
  return names;
}
