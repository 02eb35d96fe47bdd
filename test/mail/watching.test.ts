import { expect, test } from "vitest";
import { mailHandlers } from "../../src/server/commands/mail.ts";
import { playedNet } from "../tower/played-net.ts";

test("a stream that opens in the tick of a message is not shown it, if its commit then fails", async () => {
  const net = playedNet();
  const { id } = net.towers.open("/app");
  await net.runtime.transaction.committed();
  net.database().exec("PRAGMA max_page_count = 1");
  const shown = Promise.withResolvers();

  mailHandlers(net)["messages.watch"].run({ send: shown.resolve, signal: AbortSignal.abort() });
  net.mail.notify(id, "Small enough for the open transaction");
  net.runtime.ask(net.runtime.actors.get(id).chart, id, { type: "sent", to: "x".repeat(100_000), kind: "notice" });

  await expect(net.runtime.transaction.committed()).rejects.toThrow(/disk is full/);
  expect(await shown.promise).toEqual([]);
});

test("an agent that connects in the tick of a message is not given it, if its commit then fails", async () => {
  const net = playedNet();
  const agent = net.runtime.actors.get(net.main("reader").id);
  await net.runtime.transaction.committed();
  net.mail.notify(agent.id, "Saved");
  await net.runtime.transaction.committed();
  net.database().exec("PRAGMA max_page_count = 1");
  const pushed = Promise.withResolvers();

  net.mail.notify(agent.id, "Small enough for the open transaction");
  net.presence.attach(agent, { push: (topic, data) => topic === "messages" && pushed.resolve(data), close() {} });
  const tower = net.towers.open("/app");
  net.runtime.ask(tower.chart, tower.id, { type: "sent", to: "x".repeat(100_000), kind: "notice" });

  await expect(net.runtime.transaction.committed()).rejects.toThrow(/disk is full/);
  expect(await pushed.promise).toMatchObject([{ content: expect.stringContaining("Saved") }]);
});
