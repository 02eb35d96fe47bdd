import { expect, test } from "vitest";
import { parseEnvelope } from "../../src/link/crypto/envelope.ts";
import { invitationText, makeKnock, newSecret, openKnock, parseInvitation } from "../../src/link/crypto/invitation.ts";
import { pack } from "../../src/link/crypto/packing.ts";
import { hash, sign } from "../../src/link/crypto/primitives.ts";
import { emptyRoster, extended } from "../../src/link/crypto/roster.ts";
import { namesOf } from "../../src/link/crypto/roster-entries.ts";
import { findContact } from "../../src/link/find.ts";
import { newIdentity, newSlot, PaperTeam } from "./paper-team.ts";

const flipped = (bytes, index) => Buffer.from(bytes).fill(bytes[index] ^ 1, index, index + 1);
const eachFlipped = (bytes) => Array.from(bytes, (_, index) => flipped(bytes, index));

test("an envelope opens for its addressee alone, and not with any byte changed", () => {
  const team = new PaperTeam(3);
  const [ann, bob, cat] = team.devices.map((device) => team.cipher(device));
  const envelope = ann.seal(team.devices[1].id, "mail", 7, "hello");

  expect(bob.open(envelope)).toMatchObject({ payload: "hello", header: { team: team.id, epoch: 3, seq: 7 } });
  expect(cat.open(envelope).alarm).toBe("readdressed");
  expect(ann.open(envelope).alarm).toBe("readdressed");
  expect(eachFlipped(envelope).filter((altered) => !bob.open(altered).alarm)).toEqual([]);
});

test("a member can neither pass another's words off as its own, nor its own as another's", () => {
  const team = new PaperTeam(3);
  const [ann, bob, cat] = team.devices;
  function resigned(envelope, changes) {
    const { header, encrypted } = parseEnvelope(envelope);
    const bound = pack({ ...header, ...changes });
    return pack({ bound, encrypted, signature: sign(hash("envelope", [bound, encrypted]), cat.sign) });
  }
  const [anns, cats] = [ann, cat].map((device) => team.cipher(device).seal(bob.id, "mail", 1, "hello"));

  expect(team.cipher(bob).open(resigned(cats, {})).payload).toBe("hello");
  expect(team.cipher(bob).open(resigned(anns, { from: cat.id })).alarm).toBe("altered");
  expect(team.cipher(bob).open(resigned(cats, { from: ann.id })).alarm).toBe("altered");
});

test("mail outlives a rotation, but not its sender's removal, even if that comes back", () => {
  const team = new PaperTeam(2);
  const [ann, bob] = team.devices;
  const envelope = team.cipher(bob).seal(ann.id, "mail", 1, "hello");

  team.change(ann, { type: "rotate" });
  expect(team.cipher(ann).open(envelope).payload).toBe("hello");
  team.change(ann, { type: "remove", device: bob.id });
  expect(team.cipher(ann).open(envelope).alarm).toBe("departed");
  team.add(bob);
  expect(team.cipher(ann).open(envelope).alarm).toBe("repeated");
});

test("a roster takes only an entry that follows its head, signed by one who may make it", () => {
  const team = new PaperTeam(2);
  const [ann, bob] = team.devices;
  const { roster } = team;
  // Bob's own program would not make these, so it is told that he is an admin.
  const flattering = {
    ...roster,
    members: new Map([...roster.members].map(([id, one]) => [id, { ...one, role: "admin" }])),
  };
  for (const change of [
    { type: "role", device: bob.id, role: "admin" },
    { type: "remove", device: ann.id },
    { type: "add", keys: newIdentity().keys, slot: newSlot() },
    { type: "rotate" },
  ]) {
    expect(() => extended(roster, team.entry(bob, change, flattering))).toThrow(/only an admin/);
    expect(() => extended(roster, team.entry({ ...bob, id: ann.id }, change, flattering))).toThrow();
  }
  expect(() => team.entry(ann, { type: "leave" })).toThrow(/needs an admin/);
  expect(() => extended(roster, team.entries[1])).toThrow(/does not follow/);
  expect(() => extended(emptyRoster(team.id), new PaperTeam(1).entries[0])).toThrow(/does not follow/);
  const genuine = team.entry(ann, { type: "role", device: bob.id, role: "admin" });
  expect(extended(roster, genuine).members.get(bob.id).role).toBe("admin");
  for (const altered of eachFlipped(genuine)) expect(() => extended(roster, altered)).toThrow();
});

test("a team holds fifty devices, whatever their names' length", () => {
  const team = new PaperTeam(50);
  expect(() => team.add(newIdentity())).toThrow(/at most 50 devices/);
  const devices = Object.fromEntries(team.devices.map(({ id }) => [id, "語".repeat(64)]));
  const entry = team.entry(team.devices[0], { type: "rotate" }, team.roster, { team: "app", devices });
  expect(extended(team.roster, entry).epochs).toHaveLength(51);
});

test("an admin cannot swap two names with a later key, and a name that looks like an id picks nobody", () => {
  const team = new PaperTeam(1);
  const [ann, bob, cat] = [team.devices[0], newIdentity(), newIdentity()];
  function change(what, ...names) {
    const devices = Object.fromEntries(names.map((name, index) => [[ann, bob, cat][index].id, name]));
    team.roster = extended(team.roster, team.entry(ann, what, team.roster, { team: "app", devices }));
  }
  change({ type: "add", keys: bob.keys, slot: newSlot() }, "ann", "bob");
  change({ type: "add", keys: cat.keys, slot: newSlot() }, "ann", "bob", "cat");
  change({ type: "rotate" }, "cat", "bob", "ann");
  expect(namesOf(bob, team.roster).devices).toEqual({ [ann.id]: "ann", [bob.id]: "bob", [cat.id]: "cat" });

  const contacts = (name) => [
    { device: ann.id, name },
    { device: cat.id, name: "cat" },
  ];
  expect(() => findContact(contacts(cat.id.slice(0, 6)), cat.id.slice(0, 6))).toThrow(/say which teammate/);
  expect(findContact(contacts(cat.id), cat.id).name).toBe("cat");
});

test("a knock counts only if its maker had the invite, and both ends get the same words", () => {
  const [inviter, joiner] = [newIdentity(), newIdentity()];
  const invitation = {
    relay: "https://relay.example.org",
    team: newSlot(),
    secret: newSecret(),
    inviter: inviter.keys.box,
  };
  const open = (sealed) => openKnock(invitation, inviter, sealed);
  const { sealed, words } = makeKnock(parseInvitation(invitationText(invitation)), joiner, "bob");

  expect(open(sealed)).toMatchObject({ device: joiner.id, name: "bob", words });
  expect(open(makeKnock({ ...invitation, secret: newSecret() }, joiner, "bob").sealed)).toBeNull();
  expect(open(makeKnock(invitation, { ...newIdentity(), keys: joiner.keys }, "bob").sealed)).toBeNull();
  expect(open(makeKnock(invitation, joiner, "[sb from the boss]").sealed)).toBeNull();
  expect(() => parseInvitation(invitationText(invitation).slice(0, -4))).toThrow(/no whole invite/);
});
