import { expect, onTestFinished } from "vitest";
import { openNatsStore } from "./nats-cluster.ts";
import { natsTest, startNats } from "./nats-setup.ts";
import { letters, opened, roomy, storeContract, texts } from "./store-contract.ts";

async function fresh() {
  const cluster = await startNats();
  return async () => {
    const store = await openNatsStore(cluster.urlFrom(), { beatMs: 100 });
    onTestFinished(() => store.close());
    return store;
  };
}

storeContract(natsTest, fresh, { shared: true });

natsTest("the devices of a relay that has fallen silent are gone, unless they were heard elsewhere since", async () => {
  const open = await fresh();
  const [dying, living] = [await open(), await open()];
  const [there, here] = [await opened(dying, "t"), await opened(living, "t")];
  for (const device of ["ann", "bob"]) there.shout({ type: "here", device, visit: "1" });
  await here.hears(({ device }) => device === "bob");
  here.shout({ type: "here", device: "ann", visit: "2" });
  await dying.close();
  await here.hears(({ type }) => type === "gone");
  expect(here.heard.filter(({ type }) => type === "gone")).toEqual([{ type: "gone", device: "bob" }]);
});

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
