import { expect, test } from "vitest";

const bytes = (text) => Buffer.from(text);
const roomy = 1 << 30;
const letter = (name, more) => ({ from: "ann", to: "bob", name, envelope: bytes(name), expiresAt: 100, ...more });
const texts = (mail) => mail.map(({ envelope }) => envelope.toString());
const winners = async (attempts) => (await Promise.all(attempts)).filter(Boolean).length;

/**
 * What every `RelayStore` must do. `fresh()` makes an empty place for one test, and returns a function
 * that opens a store on it. A second call of that is a restart.
 */
export function storeContract(fresh) {
  async function withTeams() {
    const open = await fresh();
    const store = await open();
    for (const team of ["t", "other"]) {
      await store.addToken(team);
      await store.found(team, team, bytes("first"));
    }
    return { store, open };
  }

  test("a token founds one team, under any race, and is not spent on a team that exists", async () => {
    const { store } = await withTeams();
    await store.addToken("token");
    expect(await store.found("unknown", "a", bytes("a"))).toBe(false);
    expect(await store.found("token", "t", bytes("again"))).toBe(false);
    expect(await winners(["a", "b", "c"].map((team) => store.found("token", team, bytes(team))))).toBe(1);
    expect((await Promise.all(["a", "b", "c"].map((team) => store.roster(team, 0)))).flat()).toHaveLength(1);
  });

  test("each place in a roster is taken once", async () => {
    const { store } = await withTeams();
    expect(await winners(["a", "b"].map((entry) => store.append("t", 1, bytes(entry))))).toBe(1);
    await store.append("t", 2, bytes("third"));
    expect(await store.roster("t", 0)).toEqual([bytes("first"), expect.any(Buffer), bytes("third")]);
    expect(await store.roster("t", 2)).toEqual([bytes("third")]);
    expect(await store.roster("other", 1)).toEqual([]);
  });

  test("an invite goes to one device, keeps its first knock, and ends or expires", async () => {
    const { store } = await withTeams();
    const claim = (slot, device, now = 0, team = "t") =>
      store.claimInvite(team, slot, { device, sealed: bytes(`${now}`) }, now);
    for (const slot of ["a", "b"]) await store.addInvite("t", { slot, inviter: "ann", expiresAt: 100 });

    expect([await claim("a", "bob", 100), await claim("a", "bob", 0, "other"), await claim("c", "bob")]).toEqual([
      false,
      false,
      false,
    ]);
    expect(await winners(["bob", "cat"].map((device) => claim("a", device)))).toBe(1);
    await store.endInvite("t", "b");
    const [{ knock }] = await store.invites("t", 0);
    expect([await claim("a", knock.device, 1), await claim("b", "bob")]).toEqual([true, false]);
    expect(await store.invites("t", 99)).toEqual([
      { slot: "a", inviter: "ann", expiresAt: 100, knock: { device: knock.device, sealed: bytes("0") } },
    ]);
    expect(await store.invites("t", 100)).toEqual([]);
  });

  test("mail comes in order, once per name, to its addressee, until that takes it", async () => {
    const { store } = await withTeams();
    await store.putMail("t", [letter("1"), letter("2")], roomy);
    await store.putMail(
      "t",
      [letter("2"), letter("3"), letter("1", { from: "cat" }), letter("4", { to: "cat" })],
      roomy,
    );
    const mail = await store.mail("t", "bob", 0, 0);
    const cursors = mail.map(({ cursor }) => cursor);
    expect(texts(mail)).toEqual(["1", "2", "3", "1"]);
    expect(texts(await store.mail("t", "bob", cursors[1], 0))).toEqual(["3", "1"]);

    await store.takeMail("t", "cat", cursors);
    await store.takeMail("other", "bob", cursors);
    expect(await store.mail("t", "bob", 0, 0)).toEqual(mail);
    await store.takeMail("t", "bob", cursors);
    await store.dropMail("t", "cat");
    await store.putMail("t", [letter("2")], roomy);
    expect(texts(await store.mail("t", "bob", cursors.at(-1), 0))).toEqual(["2"]);
    expect(await store.mail("t", "cat", 0, 0)).toEqual([]);
    await store.dropMail("t", "ann");
    expect(await store.mail("t", "bob", 0, 0)).toEqual([]);
  });

  test("a long mailbox is read in batches that fit a frame", async () => {
    const { store } = await withTeams();
    const many = Array.from({ length: 200 }, (_, index) => letter(`${index}`));
    const large = ["a", "b", "c"].map((name) => letter(name, { envelope: Buffer.alloc(400_000) }));
    for (const mail of [many, large]) await store.putMail("t", mail, roomy);
    const sizes = [];
    for (
      let batch = await store.mail("t", "bob", 0, 0);
      batch.length > 0;
      batch = await store.mail("t", "bob", batch.at(-1).cursor, 0)
    ) {
      sizes.push(batch.length);
    }
    expect(sizes).toEqual([200, 2, 1]);
  });

  test("a batch over the team's quota is not stored in part, and room comes back with what is taken or expires", async () => {
    const { store } = await withTeams();
    expect(await store.putMail("t", [letter("aaaa"), letter("bbbb", { expiresAt: 200 })], 10)).toBe(true);
    expect(await store.putMail("t", [letter("c"), letter("dd")], 10)).toBe(false);
    expect(await store.putMail("other", [letter("eeeeeeeeee")], 10)).toBe(true);
    expect(texts(await store.mail("t", "bob", 0, 0))).toEqual(["aaaa", "bbbb"]);

    const unexpired = await store.mail("t", "bob", 0, 100);
    expect(texts(unexpired)).toEqual(["bbbb"]);
    await store.sweep(100);
    await store.takeMail("t", "bob", [unexpired[0].cursor]);
    expect(await store.putMail("t", [letter("ffffffffff")], 10)).toBe(true);
  });

  test("what was written is there after a restart", async () => {
    const { store, open } = await withTeams();
    await store.addToken("token");
    await store.addInvite("t", { slot: "a", inviter: "ann", expiresAt: 100 });
    await store.putMail("t", [letter("aaaa")], 4);
    await store.close();

    const again = await open();
    await again.ping();
    expect(texts(await again.mail("t", "bob", 0, 0))).toEqual(["aaaa"]);
    expect(await again.invites("t", 0)).toHaveLength(1);
    expect(await again.putMail("t", [letter("b")], 4)).toBe(false);
    expect([await again.found("t", "x", bytes("x")), await again.found("token", "x", bytes("x"))]).toEqual([
      false,
      true,
    ]);
  });

  test("signals reach a team's present subscribers, in order", async () => {
    const { store } = await withTeams();
    const [heard, stopped, last] = [[], [], Promise.withResolvers()];
    store.publish("t", { type: "invites" });
    (await store.subscribe("t", (signal) => stopped.push(signal)))();
    await store.subscribe("t", (signal) => heard.push(signal) === 2 && last.resolve());
    const signals = [{ type: "live", to: "bob", envelope: bytes("x") }, { type: "roster" }];
    store.publish("other", { type: "invites" });
    for (const signal of signals) store.publish("t", signal);
    await last.promise;
    expect([heard, stopped]).toEqual([signals, []]);
  });
}
