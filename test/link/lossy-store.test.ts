import { expect, onTestFinished, test, vi } from "vitest";
import { mailMs } from "../../machines/link/limits.ts";
import { linkEnds } from "./link-end.ts";
import { startLocalRelay } from "./setup.ts";

const receiptMs = 10_000;

/**
 * The real relay, on a store that acknowledges every put. `loses` is asked about each, and may say `forgets`, or `hides`:
 * then the store keeps it, so that it skips a second copy, and never offers it.
 */
async function lossyPair() {
  const relay = { loses: () => null, losses: 0, puts: 0, dropsLive: false };
  const hidden = new Set();
  const lossy = (team) => {
    const [putMail, mail, shout] = [team.putMail, team.mail, team.shout].map((method) => method.bind(team));
    return Object.assign(team, {
      async putMail(put, most) {
        const loss = relay.loses(put);
        relay.puts++;
        if (loss) relay.losses++;
        if (loss === "hides") for (const { envelope } of put.items) hidden.add(envelope.toString("hex"));
        return loss === "forgets" || putMail(put, most);
      },
      mail: async (...args) => (await mail(...args)).filter(({ envelope }) => !hidden.has(envelope.toString("hex"))),
      shout: (signal) => relay.dropsLive || shout(signal),
    });
  };
  const { ann, bob, until } = await linkEnds(await startLocalRelay(lossy));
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
  return { relay, ann, bob, atRest, until };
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

test("what no envelope holds is refused, and long mail gets the time of a slow line before it is sent directly", async () => {
  const { relay, ann, bob, atRest, until } = await lossyPair();
  expect(() => ann.send(bob, "x".repeat(1_000_000))).toThrow(/too long to send/);
  // The longest that is taken also fits a live envelope.
  relay.loses = () => "forgets";
  ann.send(bob, "x".repeat(997_940));
  for (let waited = 0; waited < 100_000; waited += receiptMs) {
    await atRest();
    expect(bob.got.length).toBe(0);
    ann.clock.advance(receiptMs);
  }
  await until(() => ann.confirmed.length === 1);
  expect([bob.got[0].length, ann.outages]).toEqual([997_940, 0]);
});

test("of the mail that expires, only that for which its addressee would wait for ever is sent anew", async () => {
  const { relay, ann, bob, atRest, until } = await lossyPair();
  relay.loses = () => "forgets";
  for (const text of ["vital", "trivial"]) ann.send(bob, text);
  await atRest();

  relay.loses = () => null;
  vi.setSystemTime(Date.now() + mailMs + 60_000);
  onTestFinished(() => vi.useRealTimers());
  ann.clock.advance(3_600_000);
  await until(() => ann.confirmed.length > 0);
  expect([bob.got, ann.confirmed]).toEqual([["vital"], ["vital"]]);
});
