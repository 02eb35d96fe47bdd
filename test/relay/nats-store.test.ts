import { expect, onTestFinished } from "vitest";
import { PaperTeam } from "../link/paper-team.ts";
import { openNatsStore } from "./nats-cluster.ts";
import { natsTest, startNats, startNatsRelays } from "./nats-setup.ts";
import { letters, opened, roomy, storeContract, texts } from "./store-contract.ts";
import { visit } from "./visit.ts";

async function fresh(options) {
  const cluster = await startNats();
  return async () => {
    const store = await openNatsStore(cluster.urlFrom(), options);
    onTestFinished(() => store.close());
    return store;
  };
}

storeContract(natsTest, fresh, { shared: true });

natsTest("the devices of a relay that has fallen silent are gone, unless they were heard elsewhere since", async () => {
  const open = await fresh({ beatMs: 250 });
  const [dying, living] = [await open(), await open()];
  const [there, here] = [await opened(dying, "t"), await opened(living, "t")];
  for (const device of ["ann", "bob"]) there.shout({ type: "here", device, visit: "1" });
  await here.hears(({ device }) => device === "bob");
  here.shout({ type: "here", device: "ann", visit: "2" });
  await dying.close();
  await here.hears(({ type }) => type === "gone");
  expect(here.heard.filter(({ type }) => type === "gone")).toEqual([{ type: "gone", device: "bob" }]);
});

natsTest(
  "a relay that was paused until another gave it up ends its connections, so that they greet again",
  async () => {
    const { cluster, relays } = await startNatsRelays({ relays: 1 });
    const watcher = await openNatsStore(cluster.urlFrom(), { beatMs: 50 });
    onTestFinished(() => watcher.close());
    const team = new PaperTeam(1);
    const here = await opened(watcher, team.id);
    const found = { token: await relays[0].quickToken(), entry: team.entries[0] };
    const { ended } = await visit(relays[0], team, team.devices[0], { found });
    relays[0].process.kill("SIGSTOP");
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
