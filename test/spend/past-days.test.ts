import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { atNoon } from "../fleet/support.ts";
import { startNet } from "../support/net.ts";

const line = (daysAgo, total) =>
  `${JSON.stringify({ type: "message", timestamp: new Date(Date.now() - daysAgo * 86_400_000), message: { usage: { input: 1, cost: { total } } } })}\n`;

test("the days that are over count once however often they are asked for, and again when a late call is found", async () => {
  const net = await startNet({ env: atNoon() });
  const transcript = net.write("early.jsonl", line(5, 1) + line(3, 2) + line(0, 4));
  await net.agent("early", { transcript });
  await net.agent("other", { transcript: net.write("other.jsonl", line(3, 100)) });
  const costs = async (input) => (await net.boss.request("cost", input)).rows.map(({ cost }) => cost);
  for (let asked = 0; asked < 2; asked++) {
    expect(await costs({ agent: "early", since: "all" })).toEqual([7]);
    expect(await costs({})).toEqual([100, 7]);
    expect(await costs({ by: "day" })).toEqual([1, 102, 4]);
  }
  appendFileSync(transcript, line(3, 8));
  expect(await costs({})).toEqual([100, 15]);
  expect(await costs({ by: "day" })).toEqual([1, 110, 4]);
});

test("a conversation in use is costed once, however many others come after it", async () => {
  const net = await startNet({ config: { limits: { historyRows: 100 } } });
  const total = async () => (await net.boss.request("cost", {})).total.cost;
  await net.agent("old", { transcript: net.write("old.jsonl", line(0, 1)) });
  expect(await total()).toBe(1);
  const join = (_, n) => net.agent(`new-${n}`, { transcript: net.write(`${n}.jsonl`, "{}\n") });
  await Promise.all(Array.from({ length: 105 }, join));
  expect([await total(), await total()]).toEqual([1, 1]);
});
