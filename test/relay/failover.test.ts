import { setTimeout as pause } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { holdRuns, startComputer, startLocalRelay } from "../link/setup.ts";
import { natsTest, startNatsRelays } from "./nats-setup.ts";
import { Swarm } from "./swarm.ts";

const numbered = (name, count) => Array.from({ length: count }, (_, index) => `${name} ${index}`);
const refusalOf = (attempt) =>
  attempt.then(
    () => null,
    ({ message }) => message,
  );

/** An admin changes the team's addresses for all, but not to another store. */
async function changeAddresses(admin, member, relay) {
  const stranger = await startLocalRelay();
  const nowhere = stranger.origin;
  const move = (who, relays) => who.ask("link.relays", { team: admin.team.id, relays });
  const mixed = { relay: `${relay.origin},${stranger.origin}`, dir: member.repo("other"), token: "unused" };
  await expect(member.ask("link.create", mixed)).rejects.toThrow(/does not share its store/);
  await expect(move(member, relay.origin)).rejects.toThrow(/only an admin/);
  await expect(move(admin, stranger.origin)).rejects.toThrow(/does not share its store with the team's relay/);
  await stranger.kill();
  await expect(move(admin, nowhere)).rejects.toThrow(/no relay answers/);

  await move(admin, `${nowhere} ${relay.origin}/`);
  for (const one of [admin, member])
    await one.sees(() => one.team.relay.includes(nowhere) && one.team.relayInUse === relay.origin);
  expect((await member.sb("link")).stdout).toContain(`through ${nowhere}, ${relay.origin} (in use)`);
}

natsTest(
  "a team moves between relays, and with one relay and the leading NATS node killed under traffic, nothing acknowledged is lost or seen twice",
  async () => {
    const [{ cluster, relays, origins }, ann, bob] = await Promise.all([
      startNatsRelays({ nodes: 3 }),
      ...["ann", "bob"].map((name) => startComputer(name)),
    ]);
    const [first, second] = relays;
    const reversed = `${second.origin},${first.origin}`;
    const [token, ...tokens] = await first.quickTokens(5);
    expect(first.output).toContain('"replicas":3');

    // One token, at both relays at once.
    const creating = [
      ann.ask("link.create", { relay: origins, dir: ann.project, token }),
      bob.ask("link.create", { relay: reversed, dir: bob.project, token }),
    ];
    const refusals = await Promise.all(creating.map(refusalOf));
    expect(refusals.filter(Boolean)).toEqual([expect.stringMatching(/token is unknown or was used/)]);
    const [admin, member] = refusals[0] ? [bob, ann] : [ann, bob];
    const { id: team } = await admin.sees(() => admin.team);
    const { id, words, invite } = await admin.knockedBy(member);
    await admin.ask("link.approve", { id, words });
    await member.sees(() => member.team?.state === "online");
    await changeAddresses(admin, member, admin === ann ? second : first);
    async function sitApart() {
      for (const [one, { origin }] of [
        [ann, first],
        [bob, second],
      ]) {
        await one.ask("link.relays", { team, relays: origin, here: true });
        await one.sees(() => one.team.relayInUse === origin);
        await one.ask("link.relays", { team, relays: origins, here: true });
      }
      await Promise.all([ann.sees(() => ann.member(bob)?.online), bob.sees(() => bob.member(ann)?.online)]);
      expect([ann.team.relayInUse, bob.team.relayInUse]).toEqual([first.origin, second.origin]);
    }
    await sitApart();
    await holdRuns(ann, bob);

    // Real devices send again what has no receipt, which would hide a loss. These never do, and one in three is away.
    const swarm = new Swarm(4, 3);
    onTestFinished(() => swarm.close());
    await swarm.found(tokens, origins);
    await Promise.all(swarm.teams.map(([, device]) => device.connect(reversed)));

    let killed;
    async function talk(from, to) {
      for (const text of numbered(from.name, 60)) {
        await from.send(to, text);
        await pause(10);
        if (text === "ann 20") killed = Promise.all([first.kill(), cluster.leaderOf("STRAW_MAIL").kill()]);
      }
    }
    async function chatter(team, place) {
      for (let afterwards = 0, stored = 0; afterwards < 22; ) {
        const wasKilled = killed !== undefined;
        const isStored = await swarm.send(team[place], team[stored % 2 ? 2 : 1 - place]);
        if (isStored) stored++;
        if (isStored && wasKilled) afterwards++;
        await pause(isStored ? 5 : 200);
      }
    }
    await Promise.all([
      talk(ann, bob),
      talk(bob, ann),
      ...swarm.teams.flatMap((team) => [chatter(team, 0), chatter(team, 1)]),
    ]);
    await killed;
    expect(swarm.missing.size).toBeGreaterThan(80);
    // The relay lets nobody in until the other streams have leaders too. Their lines try again.
    await Promise.allSettled(swarm.teams.map(([, , away]) => away.connect(origins)));
    await swarm.drained(30_000);
    expect({ lost: swarm.missing.size, faults: swarm.faults }).toEqual({ lost: 0, faults: 0 });

    for (const [from, to] of [
      [ann, bob],
      [bob, ann],
    ]) {
      await to.got(`${from.name} 59`);
      expect((await to.letters("in")).map(({ text }) => text)).toEqual(numbered(from.name, 60));
      await to.sees(() => to.member(from).online && to.team.relayInUse === second.origin);
      // An election may outlast a sender's wait for its receipt, and that is told.
      expect(to.team.alarms.filter((alarm) => !/came directly instead/.test(alarm))).toEqual([]);
    }

    // A removal crosses relays at once.
    await first.start();
    await sitApart();
    const { alarms } = admin.team;
    await admin.ask("link.remove", { team, device: member.id });
    await member.sees(() => member.view.notices.some(({ text }) => /removed it/.test(text)));
    expect(admin.team.alarms).toEqual(alarms);

    // The token and the invite stay spent on the nodes that are left.
    expect(await refusalOf(member.ask("link.join", { invite, dir: member.project }))).toMatch(/was used/);
    expect(await refusalOf(member.ask("link.create", { relay: origins, dir: member.project, token }))).toMatch(
      /was used/,
    );
  },
);
