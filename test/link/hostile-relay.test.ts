import { expect, test } from "vitest";
import { parseEnvelope } from "../../src/link/crypto/envelope.ts";
import { makeKnock, parseInvitation } from "../../src/link/crypto/invitation.ts";
import { pack } from "../../src/link/crypto/packing.ts";
import { newIdentity, PaperTeam } from "./paper-team.ts";
import { holdRuns, startComputer, startLocalRelay } from "./setup.ts";
import { startTap } from "./tap.ts";

const pass = (frame) => [frame];
const mailOf = (...envelopes) => ({ type: "mail", mail: envelopes.map((envelope) => ({ cursor: 0, envelope })) });
const texts = (letters) => letters.map(({ text }) => text);

test("whatever a relay does to envelopes, knocks and the roster, nothing false is accepted and the user is told", async () => {
  const [relay, ann, bob, cat] = await Promise.all([
    startLocalRelay(),
    ...["ann", "bob", "cat"].map((name) => startComputer(name)),
  ]);
  const tap = await startTap(relay);
  await holdRuns(ann, bob, cat);
  await ann.create(relay, tap.origin);
  await ann.admit(bob);

  /** The relay says that it has stored Ann's next letters, and keeps them. No copy gets by until `tap.up` changes. */
  let newest = 0;
  async function intercept(...messages) {
    const caught = [];
    tap.up = (frame, device) => {
      if (device !== ann.id) return [frame];
      if (frame.request?.type !== "put") return frame.type === "live" ? [] : [frame];
      for (const envelope of frame.request.envelopes) {
        const { lane, seq } = parseEnvelope(envelope).header;
        if (lane === "mail" && seq > newest) newest = caught.push(envelope) && seq;
      }
      tap.push(ann.id, { type: "answer", id: frame.id, refusal: null });
      return [];
    };
    for (const message of messages) await ann.send(bob, message);
    await tap.saw(() => caught.length >= messages.length);
    return caught;
  }
  async function shows(computer, pattern) {
    await computer.alarm(pattern);
    const item = (await computer.ask("queue")).find(({ actor }) => actor === computer.team.actor);
    expect(item.text).toMatch(pattern);
    return item;
  }
  async function tells(computer, pattern) {
    await computer.ask("queue.dismiss", { id: (await shows(computer, pattern)).id });
    await computer.sees(() => computer.team.alarms.length === 0);
  }

  // It swaps a joiner's keys for its own: first without the invite, then with a stolen one.
  for (const isStolen of [false, true]) {
    const { invite } = await ann.ask("link.invite");
    const invitation = { ...parseInvitation(invite), ...(!isStolen && { secret: Buffer.alloc(16) }) };
    const { sealed } = makeKnock(invitation, newIdentity(), "cat");
    tap.down = (frame) => [frame.type === "knock" ? { ...frame, sealed } : frame];
    const joining = cat.ask("link.join", { invite, dir: cat.project });
    if (isStolen) {
      const { words } = await joining;
      const { id, choices } = await ann.sees(() => ann.team.joins[0]);
      expect(choices).not.toContain(words);
      await expect(ann.ask("link.approve", { id, words })).rejects.toThrow(/not the joiner's words/);
    } else {
      // Ann turns it away by herself, which the joiner may hear before its command has ended.
      await joining.catch(({ code }) => expect(code).toBe("not-let-in"));
      await tells(ann, /did not come from the invite's holder/);
    }
    await cat.sees(() => cat.view.teams.length === 0 && cat.view.notices.length === (isStolen ? 2 : 1));
    expect(ann.team.members).toHaveLength(2);
  }

  // It shows a joiner a team of its own making.
  const forged = new PaperTeam(2);
  tap.down = (frame) =>
    frame.type === "waiting"
      ? [
          { type: "roster", from: 0, entries: forged.entries },
          { type: "welcome", head: forged.roster.hashes[1] },
        ]
      : [frame];
  await expect(ann.knockedBy(cat)).rejects.toThrow(/shows no signed roster/);
  await ann.ask("link.invite.cancel");
  tap.down = pass;
  await ann.admit(cat);
  await bob.sees(() => bob.member(cat)?.online);

  const [first] = await intercept("1");
  const { header, bound, encrypted, signature } = parseEnvelope(first);
  tap.push(bob.id, mailOf(pack({ bound, encrypted: Buffer.from(encrypted).reverse(), signature })));
  await tells(bob, /was altered/);
  tap.push(cat.id, mailOf(first));
  await tells(cat, /ann meant for another/);
  tap.push(cat.id, mailOf(pack({ bound: pack({ ...header, to: cat.id }), encrypted, signature })));
  await tells(cat, /was altered/);
  tap.push(bob.id, mailOf(forged.cipher(forged.devices[0]).seal(forged.devices[1].id, "mail", 1, {})));
  await tells(bob, /not in the team/);
  expect([await bob.letters("in"), await cat.letters("in")]).toEqual([[], []]);
  expect(await ann.letters("out")).toMatchObject([{ state: "queued" }]);

  tap.push(bob.id, mailOf(first, first));
  await tells(bob, /repeated an envelope from ann/);
  const [second, third] = await intercept("2", "3");
  tap.push(bob.id, mailOf(third, second));
  tap.up = pass;
  await bob.got("3");
  await tells(bob, /dropped or reordered envelopes from ann/);
  const [, fifth] = await intercept("4", "5");
  tap.push(bob.id, mailOf(fifth));
  tap.up = pass;
  await bob.got("5");
  await tells(bob, /dropped or reordered envelopes from ann/);
  await ann.send(bob, "6");
  await bob.got("6");

  // It plays Bob all that it ever showed him, on a new connection, while Ann is away.
  const recorded = tap.traffic.filter(
    ({ way, device, type }) => way === "down" && device === bob.id && /live|mail/.test(type),
  );
  await ann.killServer();
  const beforeCut = tap.traffic.length;
  tap.cut(bob.id);
  await tap.saw(({ device, type }) => device === bob.id && type === "welcome", beforeCut);
  for (const { type, envelope, mail } of recorded) tap.push(bob.id, { type, envelope, mail });
  await cat.send(bob, "7");
  await bob.got("7");
  expect(bob.member(ann).online).toBe(false);
  expect(texts(await bob.letters("in"))).toEqual(["1", "2", "3", "4", "5", "6", "7"]);
  await ann.up();

  // It forges a roster change, withholds a real one, and then forks the roster between two admins.
  tap.push(cat.id, { type: "roster", from: 3, entries: [forged.entries[1]] });
  await tells(cat, /roster change that is forged/);
  const team = ann.team.id;
  await ann.ask("link.role", { team, device: "bob", role: "admin" });
  await bob.sees(() => bob.team.role === "admin");
  tap.down = (frame, device) => (device === bob.id && frame.type === "roster" ? [] : [frame]);
  await ann.ask("link.rotate", { team });
  await ann.send(bob, "8");
  // Each copy that Ann sends raises this one again, so a dismissal might never show.
  await shows(bob, /withholds roster changes that ann has/);
  tap.up = (frame, device) => {
    if (device !== bob.id || frame.request?.type !== "append") return [frame];
    tap.push(bob.id, { type: "answer", id: frame.id, refusal: null });
    return [];
  };
  await bob.ask("link.rotate", { team });
  await Promise.all([ann.send(bob, "9"), bob.send(ann, "10")]);
  await Promise.all([ann.alarm(/roster is forked: bob/), bob.alarm(/roster is forked: ann/)]);
  expect([(await bob.letters("in")).length, await ann.letters("in")]).toEqual([7, []]);
  tap.cut(bob.id);
  await bob.alarm(/holds another roster than this computer. To get back in/);

  // The way back that the alarm names.
  tap.up = tap.down = (frame) => [frame];
  await bob.ask("link.leave", { team, force: true });
  await ann.ask("link.remove", { team, device: "bob" });
  await ann.admit(bob);
  await ann.send(bob, "11");
  await bob.got("11");
});
