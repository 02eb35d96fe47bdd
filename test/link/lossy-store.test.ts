import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate as tick } from "node:timers/promises";
import { pino } from "pino";
import { expect, onTestFinished, test } from "vitest";
import * as z from "zod";
import { linkCharts } from "../../machines/link/charts.ts";
import { Channels } from "../../src/link/channels.ts";
import { parseInvitation } from "../../src/link/crypto/invitation.ts";
import { Device } from "../../src/link/device.ts";
import { Invites } from "../../src/link/invites.ts";
import { Sightings } from "../../src/link/sightings.ts";
import { Teams } from "../../src/link/teams.ts";
import { usualQuotas } from "../../src/relay/quotas.ts";
import { startRelay } from "../../src/relay/relay.ts";
import { SqliteRelayStore } from "../../src/relay/sqlite/relay-store.ts";
import { issueToken } from "../../src/relay/tokens.ts";
import { bareRuntime } from "../support/bare-runtime.ts";
import { Changes } from "../support/changes.ts";

const receiptMs = 10_000;

/**
 * The real relay, on a store that acknowledges every put. `loses` is asked about each, and may say `forgets`, or `hides`:
 * then the store keeps it, so that it skips a second copy, and never offers it. A NATS leader that lacks mail does both.
 */
async function lossyRelay(changes) {
  const folder = mkdtempSync(join(tmpdir(), "sb-relay-"));
  const store = new SqliteRelayStore(folder);
  const [open, hidden] = [store.open.bind(store), new Set()];
  const relay = { loses: () => null, losses: 0, puts: 0, dropsLive: false, token: await issueToken(store) };
  store.open = (...args) => {
    const team = open(...args);
    const [putMail, mail, shout] = [team.putMail, team.mail, team.shout].map((method) => method.bind(team));
    return Object.assign(team, {
      async putMail(put, most) {
        const loss = relay.loses(put);
        relay.puts++;
        if (loss) relay.losses++;
        if (loss === "hides") for (const { envelope } of put.items) hidden.add(envelope.toString("hex"));
        changes.notify();
        return loss === "forgets" || putMail(put, most);
      },
      mail: async (...args) => (await mail(...args)).filter(({ envelope }) => !hidden.has(envelope.toString("hex"))),
      shout: (signal) => relay.dropsLive || shout(signal),
    });
  };
  const log = pino({ enabled: false });
  const { port, close } = await startRelay({ store, quotas: usualQuotas, log, host: "127.0.0.1", port: 0 });
  onTestFinished(async () => {
    await close();
    await store.close();
    rmSync(folder, { recursive: true });
  });
  return Object.assign(relay, { origin: `http://127.0.0.1:${port}` });
}

/** A computer's link in this process. Its waits for a receipt end only when the test moves its clock. */
function linkEnd(changes) {
  const { open, clock } = bareRuntime(linkCharts);
  const runtime = open();
  const device = new Device(runtime);
  const teams = new Teams(runtime, device);
  const [invites, sightings] = [new Invites(runtime, device, teams), new Sightings(runtime, teams)];
  const end = { id: device.identity.id, clock, teams, invites, got: [], confirmed: [], outages: 0 };
  const note = (list, text) => runtime.transaction.afterCommit(() => list.push(text) && changes.notify());
  const post = new Channels(runtime, teams, sightings).carry({
    name: "note",
    schema: z.string(),
    receive: (_, text) => note(end.got, text),
    received: (text) => note(end.confirmed, text),
  });
  sightings.onChange(() => changes.notify());
  teams.news.on("offline", () => end.outages++);
  runtime.start();
  const team = () => teams.list()[0];
  onTestFinished(() => team().line.close());
  return Object.assign(end, {
    team,
    sees: (other) => sightings.isOnline(team(), other.id),
    alarms: () => team().actor.context.alarms.map(({ code }) => code),
    send: (to, text) => runtime.transaction.atomically(() => post({ team: team().id, device: to.id }, text)),
    /** The relay answers writes in order, so all that this end has put by now is answered too. */
    async roundTrip() {
      await runtime.transaction.committed();
      await tick();
      await team().line.request({ type: "invite", slot: "0".repeat(32) });
    },
  });
}

async function lossyPair() {
  const changes = new Changes();
  const relay = await lossyRelay(changes);
  const [ann, bob] = [linkEnd(changes), linkEnd(changes)];
  await ann.teams.create(relay.origin, "/app", relay.token);
  await bob.teams.join(parseInvitation((await ann.invites.make(ann.team(), bob.id)).invite), "/app");
  await changes.until(() => ann.sees(bob) && bob.sees(ann));
  await ann.team().change({ type: "role", device: bob.id, role: "admin" });
  /** Until a whole round brings no new put. Two ends that ask each other without end never get there. */
  async function atRest() {
    for (let rounds = 0, puts; puts !== relay.puts; rounds++) {
      expect(rounds, "rounds of puts").toBeLessThan(20);
      puts = relay.puts;
      for (const end of [ann, bob, ann, bob]) await end.roundTrip();
    }
  }
  onTestFinished(atRest);
  return { relay, ann, bob, atRest, until: (look) => changes.until(look) };
}

test.for([
  ["forgets", "a letter in the middle", "mail", 1, ["gap"]],
  ["hides", "a letter in the middle", "mail", 1, ["gap", "held-back"]],
  ["forgets", "the last letter", "mail", 2, ["held-back"]],
  ["hides", "the last letter", "mail", 2, ["held-back"]],
  ["hides", "a receipt in the middle", "receipt", 1, []],
  ["forgets", "the last receipt", "receipt", 2, []],
  ["hides", "the last receipt", "receipt", 2, []],
])(
  "a store that %s %s costs no letter, in either direction, while both stay connected",
  async ([loss, , lane, place, alarms]) => {
    const { relay, ann, bob, atRest, until } = await lossyPair();
    const texts = ["1", "2", "3"];
    for (const [from, to] of [
      [ann, bob],
      [bob, ann],
    ]) {
      let count = 0;
      relay.loses = ({ items }) => items[0].name.startsWith(lane) && count++ === place && loss;
      for (const text of texts) {
        from.send(to, text);
        await atRest();
      }
      from.clock.advance(receiptMs);
      await until(() => from.confirmed.length >= texts.length);
      await atRest();
      expect([to.got, from.confirmed, to.alarms()]).toEqual([texts, texts, alarms]);
    }
    expect([relay.losses, ann.outages, bob.outages]).toEqual([2, 0, 0]);
  },
);

test("letters that keep coming do not put off the wait for a receipt, though the store offers nothing at all", async () => {
  const { relay, ann, bob, atRest } = await lossyPair();
  relay.loses = () => "hides";
  for (const text of ["1", "2"]) {
    ann.send(bob, text);
    await atRest();
    ann.clock.advance(receiptMs / 2);
  }
  await atRest();
  expect([bob.got, ann.confirmed]).toEqual(Array(2).fill(["1", "2"]));
});

test("the sender is alarmed only by a silence longer than a sleeping device can look online", async () => {
  const { relay, ann, bob, atRest } = await lossyPair();
  Object.assign(relay, { loses: () => "forgets", dropsLive: true });
  ann.send(bob, "1");
  for (let waited = 0; waited < 90_000; waited += receiptMs) {
    await atRest();
    expect(ann.alarms()).toEqual([]);
    ann.clock.advance(receiptMs);
  }
  expect(ann.alarms()).toEqual(["dropped"]);
});

test("what no envelope holds is refused, and holds up nothing after it", async () => {
  const { relay, ann, bob, atRest, until } = await lossyPair();
  expect(() => ann.send(bob, "x".repeat(1_000_000))).toThrow(/too long to send/);
  // The longest that is taken also fits a live envelope.
  relay.loses = () => "forgets";
  ann.send(bob, "x".repeat(997_940));
  await atRest();
  ann.clock.advance(receiptMs);
  await until(() => ann.confirmed.length === 1);
  expect([bob.got[0].length, ann.outages]).toEqual([997_940, 0]);
});
