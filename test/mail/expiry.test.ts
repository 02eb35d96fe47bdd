import { expect, test } from "vitest";
import { Mail } from "../../actors/mail/mail.ts";
import { reportUnheard } from "../../actors/mail/unheard.ts";
import { Presence } from "../../actors/presence/presence.ts";
import { Items } from "../../actors/queue/items.ts";
import { theBoss, theOperator } from "../../machines/message.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { counterChart, counters } from "../runtime/counter.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

test("a day after its receiver ended a message fails: an agent is told by mail, and the boss in the queue", async () => {
  const { open, clock } = bareRuntime([counterChart, itemChart]);
  const runtime = open();
  const mail = new Mail(runtime, new Presence(runtime, {}), { messageBytes: 100, inbox: 10 });
  const items = new Items(runtime);
  reportUnheard(mail, items);
  await counters(runtime, "reader", "peer", "unit");
  const post = (from, text, kind = "message") => mail.post({ from, to: "reader", kind, wakes: true, text }).id;
  post(theBoss, "first");
  post(theBoss, "second");
  const [own, result] = ["message", "result"].map((kind) =>
    post({ role: "main", id: "peer", name: "peer" }, "x", kind),
  );
  runtime.ask(counterChart, "reader", { type: "end" });
  mail.post({ from: theOperator("ann"), to: "unit", kind: "message", wakes: true, text: "third" });
  runtime.ask(counterChart, "unit", { type: "end" });
  await runtime.transaction.committed();

  clock.advance(24 * 3_600_000);

  expect(items.open().map(({ id }) => items.request(id).text)).toEqual([
    "reader ended, and never read 2 of your messages:\n\nfirst\n\nsecond",
    'unit ended, and never read this:\n\nFrom "ann": third',
  ]);
  expect(mail.read(mail.inbox("peer").at(-1).id).text).toContain(`reader never read your messages ${own}.`);
  expect(mail.inbox("reader").map(({ id }) => id)).toEqual([result]);
  await runtime.transaction.committed();
});
