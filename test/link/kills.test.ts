import { expect, test } from "vitest";
import { gate } from "../support/model.ts";
import { userText } from "../tower/real-net.ts";
import { done, holdRuns, pair, reply, sharedPair } from "./setup.ts";

const team = sharedPair({ relayArgs: [] });

test("with sender, relay and receiver each killed under traffic, every acknowledged message arrives once, in order", async () => {
  const { relay, ann, bob } = team;
  // The first run waits for the end of the traffic, so the rest share a few runs.
  const held = gate(reply("ann"));
  bob.model.otherwise = (request) => (request.messages.at(-1).role === "tool" ? done() : held(request));
  const acknowledged = [];
  let count = 0;

  async function killUnderTraffic(kill, restart) {
    let killed;
    for (let sent = 0; sent < 18; sent++) {
      const message = `note ${count++}.`;
      const sending = ann.send(bob, message).then(() => acknowledged.push(message));
      if (sent === 9) killed = kill();
      if (sent >= 9 && kill === killSender) {
        sending.catch(() => {});
        break;
      }
      await sending;
    }
    await killed;
    await restart();
  }
  const killSender = () => ann.killServer();
  await ann.send(bob, "note first.");
  await held.reached;
  await killUnderTraffic(
    () => relay.kill(),
    () => relay.start(),
  );
  await bob.got(acknowledged.at(-1));
  await killUnderTraffic(
    () => bob.killServer(),
    () => bob.up(),
  );
  await killUnderTraffic(killSender, () => ann.up());
  await ann.send(bob, "note last.");
  await bob.got("note last.");
  held.open();

  const sent = await ann.follows((letters) => {
    const own = letters.filter(({ direction }) => direction === "out");
    return own.at(-1)?.text === "note last." && own.every(({ state }) => state === "answered") && own;
  });
  const texts = sent.map(({ text }) => text);
  const firstRequests = bob.model.requests.filter(({ messages }) => messages.at(-1).role === "user");
  // The one that was cut off may be on disk without its acknowledgement.
  expect(texts.filter((text) => acknowledged.includes(text))).toEqual(acknowledged);
  expect(acknowledged.length).toBeGreaterThanOrEqual(45);
  expect((await bob.letters("in")).map(({ text }) => text)).toEqual(texts);
  expect(firstRequests.flatMap((request) => userText(request).match(/note \w+\./g))).toEqual(texts);
  expect([ann.team.alarms, bob.team.alarms]).toEqual([[], []]);
});

test("a full quota, a full inbox and an oversized message are each told, and nothing that was queued is lost", async () => {
  const { ann, bob } = await pair({
    relayArgs: ["--mail-mb", "0.01"],
    ann: { config: { limits: { inbox: 4 } } },
    bob: { config: { limits: { messageBytes: 3500 } } },
  });
  await holdRuns(bob);
  await bob.killServer();
  await ann.sees(() => !ann.member(bob).online);

  const texts = ["a", "b", "c"].map((letter) => letter.repeat(3000));
  for (const text of texts) await ann.send(bob, text);
  const tooLarge = await ann.send(bob, "d".repeat(4000));
  await expect(ann.send(bob, "e")).rejects.toThrow(/4 messages \(limits.inbox\) already wait for bob/);
  await ann.alarm(/mail quota at the relay is full/);

  await bob.up();
  await expect(ann.ask("link.wait", { id: tooLarge })).rejects.toThrow(/over the message size/);
  expect((await bob.letters("in")).map(({ text }) => text)).toEqual(texts);
});

test("a computer that is restored from a backup is still heard, and catches up on its roster", async () => {
  const { ann, bob } = team;
  await holdRuns(ann, bob);
  await ann.json("backup", "saved");
  await ann.send(bob, "Forgotten by Ann");
  await bob.got("Forgotten");
  await ann.ask("link.rotate", { team: "app" });
  await ann.sb("stop");
  await ann.json("backup", "restore", "saved");
  await ann.up();

  await ann.send(bob, "After the restore");
  await bob.got("After the restore");
  await ann.follows((letters) => letters.some(({ text, state }) => text.startsWith("After") && state === "received"));
  const texts = (await bob.letters("in")).map(({ text }) => text).filter((text) => !text.startsWith("note"));
  expect(texts).toEqual(["Forgotten by Ann", "After the restore"]);
  expect([ann.team.epoch, ann.team.alarms, bob.team.alarms]).toEqual([3, [], []]);
});
