import { cpSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { quantile } from "../bench/measure.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { seeded } from "../train/seeded.ts";
import { faultsOf, strike } from "./faults.ts";
import { Gauges } from "./gauges.ts";
import { Hand } from "./hand.ts";
import { Railway } from "./railway.ts";
import { Site } from "./site.ts";
import { SmallDisk } from "./small-disk.ts";
import { sleep, Tally, untilNothing } from "./tally.ts";
import { deafPage, letters, messages, script, visitors } from "./traffic.ts";

const pisPerSite = 10;

/** Two computers in one team. Ann's server is killed again and again. Bob's never is, so that its growth shows. */
async function setUp(folder, tally) {
  const disk = new SmallDisk(join(folder, "disk"));
  process.env.TMPDIR = disk.folder;
  const [relay, killed, spared] = [new RelayProcess(), new Site("ann"), new Site("bob")];
  for (const part of [relay, killed, spared]) await part.start();
  await killed.create(relay);
  await killed.admit(spared);
  const sites = [killed, spared];
  let hired = 0;
  const hire = async (site) => site.hands.push(await new Hand(site, `pi-${hired++}`, tally).start());
  for (const site of sites) {
    void site.stayConnected();
    mkdirSync(join(site.paths.state, "agents"), { recursive: true });
    script(site, (site === killed ? spared : killed).name);
    while (site.hands.length < pisPerSite) await hire(site);
  }
  return { disk, relay, killed, spared, sites, hire, railways: sites.map((site) => new Railway(site, tally)) };
}

/** Every pi is online, each server takes a message and has it delivered, and the link is up and owes nothing. */
async function recover({ sites }, undelivered, pick) {
  for (const site of sites) {
    for (const hand of site.hands) await untilNothing(() => hand.missing());
    const { id } = await site.ask("send", { to: pick(site.hands).id, message: "Are you there?" });
    await untilNothing(async () => {
      const queued = (await site.ask("messages", { limit: 2000 })).filter(({ state }) => state === "queued");
      const own = queued.find((envelope) => envelope.id === id);
      return own && `the delivery of ${id} to ${own.to} on ${site.name}`;
    });
    await untilNothing(async () => {
      const [{ members }] = (await site.ask("link")).teams;
      return members.some(({ online }) => !online) && `the link of ${site.name}`;
    });
  }
  await untilNothing(async () => undelivered.map((first) => first()).find(Boolean));
}

/** A full disk must not have silenced the log. */
async function stopAndReadLog(site) {
  await site.sb("stop");
  const { stdout, stderr } = await site.sb("logs");
  if (!stdout.includes("server ends")) throw new Error(`the log of ${site.name} has stopped: ${stderr}`);
}

/** Of every process in this namespace that lives or was waited for. */
function cpuSeconds() {
  const ticksOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15).map(Number);
    } catch {
      return [];
    }
  };
  return readdirSync("/proc")
    .filter(Number)
    .flatMap(ticksOf)
    .reduce((sum, ticks) => sum + ticks / 100, 0);
}

export async function soak({ minutes, seed, folder }) {
  const tally = new Tally(folder);
  const random = seeded(seed);
  const pick = (list) => list[Math.floor(random() * list.length)];
  tally.say(`seed ${seed}, ${minutes} minutes`);
  const world = await setUp(folder, tally);
  const { sites, killed, spared, railways, relay, disk, hire } = world;
  const [sparedPid, faults, gauges, recoveries] = [await spared.serverPid(), faultsOf(world, pick), new Gauges(), []];
  for (const [index, site] of sites.entries()) {
    messages(site, tally, seeded(`${seed}/messages/${index}`));
    railways[index].run(seeded(`${seed}/cars/${index}`));
  }
  const undelivered = [letters(killed, spared, tally), letters(spared, killed, tally)];
  visitors(spared, tally);
  void deafPage(spared, tally);

  const [started, cpuBefore] = [Date.now(), cpuSeconds()];
  try {
    for (let round = 0; Date.now() - started < minutes * 60_000; round++) {
      const names = await strike(faults, random, pick);
      const healed = Date.now();
      tally.say(names.join(" + "));
      for (const name of names) tally.count(`faults: ${name}`);
      await recover(world, undelivered, pick);
      recoveries.push((Date.now() - healed) / 1000);
      if ((await spared.serverPid()) !== sparedPid) throw new Error("the server that was never killed has died");
      if (relay.process.exitCode !== null) throw new Error(`the relay has died: ${relay.output.slice(-500)}`);
      for (const railway of railways) await railway.attend();
      for (const site of sites) gauges.read(site, site === spared && sparedPid);
      // A conversation that never ended would make each turn cost more than the last.
      const site = sites[round % sites.length];
      await site.hands[0].retire();
      site.hands.shift();
      await hire(site);
      await sleep(2000);
    }
    const [seconds, cpu] = [(Date.now() - started) / 1000, cpuSeconds() - cpuBefore];
    await tally.end();
    await recover(world, undelivered, pick);
    await Promise.all([
      ...railways.map((railway) => railway.audit()),
      ...sites.flatMap(({ hands }) => hands).map((hand) => hand.retire()),
    ]);
    for (const site of sites) await stopAndReadLog(site);
    const [usual, worst] = [0.5, 1].map((share) => quantile(recoveries, share).toFixed(1));
    tally.say(
      `${recoveries.length} rounds of faults in ${seconds.toFixed(0)} s, on ${(cpu / seconds).toFixed(2)} cores`,
    );
    tally.say(`the net was whole again after ${usual} s in the median, and ${worst} s at worst`);
  } catch (error) {
    tally.fail(error.stack);
  }

  console.log("\n| Count | |\n|---|---|");
  for (const [what, count] of [...tally.counts].sort()) console.log(`| ${what} | ${count} |`);
  gauges.report(tally, minutes);
  console.log(tally.failures.length === 0 ? "\nPassed." : `\nFailed:\n- ${tally.failures.join("\n- ")}`);
  if (tally.failures.length === 0) return true;
  disk.free();
  const filter = (path) => lstatSync(path).isFile() || lstatSync(path).isDirectory();
  cpSync(disk.folder, join(folder, "kept"), { recursive: true, filter });
  return false;
}
