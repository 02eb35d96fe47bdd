import { readFileSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";
import { NatsCluster, natsServer, withoutNats } from "../relay/nats-cluster.ts";
import { RelayProcess } from "../relay/relay-process.ts";
import { Swarm } from "../relay/swarm.ts";
import { figure, quantile } from "./measure.ts";

const [teams, teamSize, target] = [200, 5, 5000];
const [warmingMs, measuredMs] = [4000, 6000];

const setups = {
  sqlite: { what: "SQLite", nodes: 0, relays: 1 },
  nats: { what: "one NATS node", nodes: 1, relays: 1 },
  cluster: { what: "two relays on three NATS nodes", nodes: 3, relays: 2 },
};

/** In µs of CPU, from Linux's ticks of 10 ms. */
function cpuOf(parts) {
  const fields = parts.map((part) => readFileSync(`/proc/${part.process.pid}/stat`, "utf8").split(") ")[1].split(" "));
  return fields.reduce((sum, stat) => sum + (Number(stat[11]) + Number(stat[12])) * 10_000, 0);
}
const megabytesOf = ({ process: { pid } }) =>
  readFileSync(`/proc/${pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] / 1024;

/** Each device writes to its teammates in turn, one envelope a request, as fast as it is answered. */
async function flood(swarm, ms) {
  const end = performance.now() + ms;
  const sending = swarm.teams.flatMap((team) =>
    team.map(async (device, place) => {
      for (let turn = 0; performance.now() < end; turn++) {
        if (!(await swarm.send(device, team[(place + 1 + (turn % (teamSize - 1))) % teamSize]))) await pause(100);
      }
    }),
  );
  await Promise.all(sending);
  await swarm.drained(10_000);
}

/** The same at a set rate, whatever the answers. */
async function pace(swarm, perSecond, ms) {
  const started = performance.now();
  for (let sent = 0; sent < (perSecond * ms) / 1000; await pause(2)) {
    for (; sent < ((performance.now() - started) * perSecond) / 1000; sent++) {
      const [team, turn] = [swarm.teams[sent % teams], Math.floor(sent / teams)];
      void swarm.send(team[turn % teamSize], team[(turn + 1) % teamSize]);
    }
  }
  await swarm.drained(10_000);
}

async function measure({ what, nodes, relays: count }) {
  const cluster = new NatsCluster(nodes);
  const swarm = new Swarm(teams, teamSize);
  await cluster.start();
  const relays = Array.from({ length: count }, (_, index) =>
    nodes ? RelayProcess.onNats(cluster.urlFrom(index)) : new RelayProcess(),
  );
  try {
    await Promise.all(relays.map((relay) => relay.start()));
    await swarm.found(await relays[0].quickTokens(teams), relays[0].origin);
    // With two relays, every team has devices on both.
    await Promise.all(
      swarm.teams.flatMap((team) =>
        team.slice(1).map((device, place) => device.connect(relays[(place + 1) % count].origin)),
      ),
    );
    await flood(swarm, warmingMs);

    const look = () => [performance.now(), swarm.acknowledged, cpuOf(relays), cpuOf(cluster.nodes)];
    const before = look();
    await flood(swarm, measuredMs);
    const [ms, envelopes, relayCpu, natsCpu] = look().map((value, index) => value - before[index]);
    const perSecond = (envelopes * 1000) / ms;
    swarm.latencies = [];
    await pace(swarm, 1000, 2000);

    const [lost, twice] = [swarm.missing.size, swarm.faults + swarm.offeredAgain];
    const costs = [
      `relay ${figure(relayCpu / envelopes, "µs")}`,
      ...(nodes ? [`NATS ${figure(natsCpu / envelopes, "µs")}`] : []),
    ];
    const times = [0.5, 0.95].map((fraction) => figure(quantile(swarm.latencies, fraction), "ms"));
    return [
      {
        what: `Relay, 1,000 devices in 200 teams, ${what}`,
        ours: `${figure(perSecond, "envelopes a second")}; ${lost} lost, ${twice} twice, ${swarm.refused} refused`,
        target: "≥ 5,000, none lost",
        met: perSecond >= target && lost + twice + swarm.refused === 0,
      },
      {
        what: `Its cost, ${what}`,
        ours: `CPU an envelope: ${costs.join(", ")}; a relay's peak ${figure(megabytesOf(relays[0]), "MB")}; at 1,000 a second, median ${times[0]}, p95 ${times[1]}`,
      },
    ];
  } finally {
    swarm.close();
    await Promise.all([cluster, ...relays].map((part) => part.close()));
  }
}

/** An envelope counts once it is stored, acknowledged, delivered and taken. `RELAY_SETUP` picks one setup. */
export default async function bench() {
  const rows = [];
  for (const [name, setup] of Object.entries(setups)) {
    if ((process.env.RELAY_SETUP ?? name) !== name) continue;
    if (setup.nodes && !natsServer) rows.push({ what: `Relay, ${setup.what}`, ours: `skipped: ${withoutNats}` });
    else rows.push(...(await measure(setup)));
  }
  return rows;
}
