import { expect } from "vitest";
import { envelopeBytes } from "../../src/link/crypto/envelope.ts";
import { Changes } from "../support/changes.ts";

const bytes = (text) => Buffer.from(text);
const winners = async (attempts) => (await Promise.all(attempts)).filter(Boolean).length;
export const roomy = 1 << 30;
export const texts = (mail) => mail.map(({ envelope }) => envelope.toString());

/** Mail from Ann to Bob, each item holding its own name. */
export const letters = (names, { size, ...more } = {}) => ({
  from: "ann",
  to: "bob",
  expiresAt: 100,
  items: names.split(" ").map((name) => ({ name, envelope: size ? Buffer.alloc(size) : bytes(name) })),
  ...more,
});

/** A team's store, with what it has `heard`. */
export async function opened(store, name) {
  const [heard, changes] = [[], new Changes()];
  const team = store.open(name, (signal) => heard.push(signal) && changes.notify());
  await team.roster(0);
  return Object.assign(team, { heard, hears: (fits) => changes.until(() => heard.find(fits)) });
}

/**
 * What every `RelayStore` must do. `fresh()` makes an empty place for one test, and returns a function that opens a
 * store on it. `here` and `there` are one team: on two relays where the store is `shared`, else on one.
 */
export function storeContract(test, fresh, { shared }) {
  async function withTeams() {
    const open = await fresh();
    const store = await open();
    const fellow = shared ? await open() : store;
    const [here, there, other] = [await opened(store, "t"), await opened(fellow, "t"), await opened(store, "other")];
    for (const [token, team] of Object.entries({ t: here, other })) {
      await store.addToken(token);
      await team.found(token, bytes("first"));
    }
    /** Resolves once the other side has been told of it too. */
    async function put(team, mail, most = roomy) {
      for (const side of [here, there]) side.heard.length = 0;
      expect(await team.putMail(mail, most)).toBe(true);
      for (const side of [here, there]) await side.hears(({ type, to }) => type === "mail" && to === mail.to);
    }
    return { open, store, fellow, here, there, other, put };
  }

  test("a token founds one team, under any race, and is not spent on a team that exists", async () => {
    const { store, fellow, there } = await withTeams();
    await store.addToken("token");
    const teams = await Promise.all([..."abcdef"].map((name, index) => opened(index % 2 ? store : fellow, name)));
    expect(await teams[0].found("unknown", bytes("a"))).toBe(false);
    expect(await there.found("token", bytes("again"))).toBe(false);
    expect(await winners(teams.map((team) => team.found("token", bytes("x"))))).toBe(1);
    expect((await Promise.all(teams.map((team) => team.roster(0)))).flat()).toHaveLength(1);
    expect(fellow.id).toBe(store.id);
  });

  test("each place in a roster is taken once, and all are told", async () => {
    const { here, there, other } = await withTeams();
    expect(await winners([here.append(1, bytes("a")), there.append(1, bytes("b"))])).toBe(1);
    await there.roster(0);
    there.heard.length = 0;
    await here.append(2, bytes("third"));
    await there.hears(({ type }) => type === "roster");
    expect(await there.roster(0)).toEqual([bytes("first"), (await here.roster(1))[0], bytes("third")]);
    expect(await there.roster(2)).toEqual([bytes("third")]);
    expect(await other.roster(1)).toEqual([]);
  });

  test("an invite goes to one device, keeps its first knock, and ends or expires", async () => {
    const { here, there, other } = await withTeams();
    const claim = (team, slot, device, now = 0) => team.claimInvite(slot, { device, sealed: bytes(`${now}`) }, now);
    for (const slot of ["a", "b"]) await here.addInvite({ slot, inviter: "ann", expiresAt: 100 });

    expect(await winners([claim(there, "a", "bob", 100), claim(other, "a", "bob"), claim(there, "c", "bob")])).toBe(0);
    expect(await winners([claim(here, "a", "bob"), claim(there, "a", "cat")])).toBe(1);
    for (const team of [here, there]) await team.hears(({ type }) => type === "invites");
    await here.endInvite("b");
    const [{ knock }] = await there.invites(0);
    expect([await claim(there, "a", knock.device, 1), await claim(there, "b", "bob")]).toEqual([true, false]);
    expect(await here.invites(99)).toEqual([
      { slot: "a", inviter: "ann", expiresAt: 100, knock: { device: knock.device, sealed: bytes("0") } },
    ]);
    expect(await here.invites(100)).toEqual([]);
  });

  test("mail comes in order, once per name, to its addressee, until that takes it", async () => {
    const { here, there, other, put } = await withTeams();
    await put(here, letters("1 2"));
    await put(there, letters("2 3"));
    await put(here, letters("1", { from: "cat" }));
    await put(here, letters("4", { to: "cat" }));
    const mail = await there.mail("bob", 0, 0);
    const cursors = mail.map(({ cursor }) => cursor);
    expect(texts(mail)).toEqual(["1", "2", "3", "1"]);
    expect(texts(await there.mail("bob", cursors[1], 0))).toEqual(["3", "1"]);

    await there.takeMail("cat", cursors);
    await other.takeMail("bob", [...cursors, 1 << 30]);
    expect(await here.mail("bob", 0, 0)).toEqual(mail);
    await there.takeMail("bob", cursors);
    await there.dropMail("cat");
    await put(here, letters("2"));
    expect(texts(await there.mail("bob", cursors.at(-1), 0))).toEqual(["2"]);
    expect(await there.mail("cat", 0, 0)).toEqual([]);
    await here.dropMail("ann");
    expect(await here.mail("bob", 0, 0)).toEqual([]);
  });

  test("dropping a sender's mail leaves what others sent before and after it", async () => {
    const { here, there, put } = await withTeams();
    for (const [name, from] of Object.entries({ 1: "ann", 2: "cat" })) await put(here, letters(name, { from }));
    await here.dropMail("cat");
    await put(there, letters("3"));
    expect(texts(await here.mail("bob", 0, 0))).toEqual(["1", "3"]);
  });

  test("a long mailbox is read in batches that fit a frame, up to the largest envelope", async () => {
    const { here, there, put } = await withTeams();
    await put(here, letters(Array.from({ length: 200 }, (_, index) => index).join(" ")));
    await here.putMail(letters("a b c", { size: 400_000 }), roomy);
    await here.putMail(letters("d", { size: 200_000 }), roomy);
    await here.putMail(letters("e", { size: envelopeBytes }), roomy);
    await put(here, letters("last", { to: "cat" }));
    const sizes = [];
    let batch = await there.mail("bob", 0, 0);
    for (; batch.length > 0; batch = await there.mail("bob", batch.at(-1).cursor, 0)) sizes.push(batch.length);
    expect(sizes).toEqual([200, 2, 2, 1]);
  });

  test("a batch over the team's quota is not stored in part, and room comes back with what is taken or expires", async () => {
    const { store, here, there, other, put } = await withTeams();
    await put(here, letters("aaaa"), 10);
    await put(there, letters("bbbb", { expiresAt: 200 }), 10);
    expect(await here.putMail(letters("c dd", { to: "cat" }), 10)).toBe(false);
    expect(await other.putMail(letters("eeeeeeeeee"), 10)).toBe(true);
    expect([texts(await here.mail("bob", 0, 0)), await here.mail("cat", 0, 0)]).toEqual([["aaaa", "bbbb"], []]);

    const unexpired = await there.mail("bob", 0, 100);
    expect(texts(unexpired)).toEqual(["bbbb"]);
    await store.sweep(100);
    await there.takeMail("bob", [unexpired[0].cursor]);
    const rivals = ["ffffffffff", "gggggggggg"].map((name) => here.putMail(letters(name, { to: "cat" }), 10));
    expect(await winners(rivals)).toBe(1);
  });

  test("what was written is there after a restart", async () => {
    const { store, here, open } = await withTeams();
    await store.addToken("token");
    await here.addInvite({ slot: "a", inviter: "ann", expiresAt: 100 });
    await here.putMail(letters("aaaa"), 4);
    await store.close();
    await expect(store.ping()).rejects.toThrow();

    const again = await open();
    await again.ping();
    const [team, next] = [await opened(again, "t"), await opened(again, "x")];
    expect(again.id).toBe(store.id);
    expect(await team.putMail(letters("b", { to: "cat" }), 4)).toBe(false);
    expect(await team.putMail(letters("aaaa"), 4)).toBe(true);
    expect(texts(await team.mail("bob", 0, 0))).toEqual(["aaaa"]);
    expect(await team.invites(0)).toHaveLength(1);
    expect([await next.found("t", bytes("x")), await next.found("token", bytes("x"))]).toEqual([false, true]);
  });

  test("shouts reach those who have the team open now, in order, and are not stored", async () => {
    const { fellow, here, there, other } = await withTeams();
    const closed = await opened(fellow, "t");
    closed.close();
    const shouts = [
      { type: "live", from: "ann", to: "bob", envelope: bytes("x") },
      { type: "gone", device: "ann" },
    ];
    other.shout({ type: "gone", device: "cat" });
    for (const shout of shouts) here.shout(shout);
    await there.hears(({ type }) => type === "gone");
    const late = await opened(fellow, "t");
    const shoutsOf = ({ heard }) => heard.filter(({ type }) => type !== "roster");
    expect([here, there, closed, late].map(shoutsOf)).toEqual([shouts, shouts, [], []]);
    expect(await late.mail("bob", 0, 0)).toEqual([]);
  });
}
