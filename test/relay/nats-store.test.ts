import { expect, onTestFinished, vi } from "vitest";
import { natsAccess, parse } from "../../src/relay/options.ts";
import { PaperTeam } from "../link/paper-team.ts";
import { openNatsStore } from "./nats-cluster.ts";
import { natsTest, startNats, startNatsRelays } from "./nats-setup.ts";
import { letters, opened, roomy, storeContract, texts } from "./store-contract.ts";
import { visit } from "./visit.ts";

async function fresh() {
  const cluster = await startNats();
  return async () => {
    const store = await openNatsStore(cluster.urlFrom());
    onTestFinished(() => store.close());
    return store;
  };
}

/** Stores that are opened from now on count heartbeats only when the returned function lets a silence pass. */
function heldBeats() {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  return () => vi.advanceTimersByTime(8000);
}

storeContract(natsTest, fresh, { shared: true });

natsTest("the devices of a relay that has fallen silent are gone, unless they were heard elsewhere since", async () => {
  const [open, silence] = [await fresh(), heldBeats()];
  const [dying, living] = [await open(), await open()];
  const [there, here] = [await opened(dying, "t"), await opened(living, "t")];
  for (const device of ["ann", "bob"]) there.shout({ type: "here", device, visit: "1" });
  await here.hears(({ device }) => device === "bob");
  here.shout({ type: "here", device: "ann", visit: "2" });
  await dying.close();
  silence();
  await here.hears(({ type }) => type === "gone");
  expect(here.heard.filter(({ type }) => type === "gone")).toEqual([{ type: "gone", device: "bob" }]);
});

natsTest(
  "a relay that was paused until another gave it up ends its connections, so that they greet again",
  async () => {
    const { cluster, relays } = await startNatsRelays({ relays: 1 });
    const token = await relays[0].quickToken();
    const silence = heldBeats();
    const watcher = await openNatsStore(cluster.urlFrom());
    onTestFinished(() => watcher.close());
    const team = new PaperTeam(1);
    const here = await opened(watcher, team.id);
    const found = { token, entry: team.entries[0] };
    const { ended } = await visit(relays[0], team, team.devices[0], { found });
    await here.hears(({ type }) => type === "here");
    relays[0].process.kill("SIGSTOP");
    silence();
    await here.hears(({ type }) => type === "gone");
    relays[0].process.kill("SIGCONT");
    expect((await ended).code).toBe("no-relay");
  },
);

natsTest("a relay that has not read a roster change announces it before the mail that relies on it", async () => {
  const open = await fresh();
  const [first, second] = [await open(), await open()];
  const there = await opened(first, "t");
  await there.append(0, Buffer.from("first"));
  await there.putMail(letters("1"), roomy);
  const heard = [];
  const here = second.open("t", ({ type }) => heard.push(type));
  expect(texts(await here.mail("bob", 0, 0))).toEqual(["1"]);
  expect(heard).toEqual(["roster", "mail"]);
});

natsTest(
  "a relay that comes late finds the mail before a deleted one, and does not count it towards the rate",
  async () => {
    const open = await fresh();
    const [first, second] = [await open(), await open()];
    const there = await opened(first, "t");
    for (const [name, from] of Object.entries({ 1: "ann", 2: "cat" }))
      await there.putMail(letters(name, { from }), roomy);
    await there.dropMail("cat");
    const here = await opened(second, "t");
    await there.putMail(letters("3"), roomy);
    const { count } = await here.hears(({ type }) => type === "mail");
    expect(texts(await here.mail("bob", 0, 0))).toEqual(["1", "3"]);
    expect(count).toBe(0);
  },
);

natsTest("a token is a login, from the environment or the URL, where a stray % stays as it is", async () => {
  const url = (await startNats(1, 'authorization { token: "100%" }')).urlFrom();
  const login = async (nats, env) => {
    const { options } = parse(["token", "--nats", nats]);
    await (await openNatsStore(url, natsAccess(options.nats, options, env))).close();
  };
  await login(url, { NATS_TOKEN: "100%" });
  await login(url.replace("//", "//100%@"), {});
  await expect(login(url, {})).rejects.toThrow(/Authorization/);
  expect(() => parse(["token", "--nats", url.replace("//", "//open/sesame@")])).toThrow(/percent-encoded/);
});
