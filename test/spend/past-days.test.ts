import { appendFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

const line = (daysAgo, total) =>
  `${JSON.stringify({ type: "message", timestamp: new Date(Date.now() - daysAgo * 86_400_000), message: { usage: { input: 1, cost: { total } } } })}\n`;

test("the days that are over count once however often they are asked for, and again when a late call is found", async () => {
  const net = await startNet();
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
