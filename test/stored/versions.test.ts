import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { createMachine } from "xstate";
import { charts } from "../../machines/charts.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { startNet } from "../support/net.ts";
import { brokenStates, shapeOf } from "./shapes.ts";
import { shownBy } from "./shown.ts";

const versions = netDatabase.migrations.map((_, index) => index + 1);
const fixture = (version, name) => readFileSync(join(import.meta.dirname, `version-${version}`, name), "utf8");

test.each(versions)("a net that was stored at schema version %i opens whole", async (version) => {
  const net = await startNet({ up: false });
  const repository = net.repo();
  const stored = (name) => fixture(version, name).replaceAll("@HOME@", net.home);
  for (const [name, text] of Object.entries(JSON.parse(stored("files.json"))))
    net.write(join(net.paths.state, name), text);
  const database = new DatabaseSync(net.paths.database);
  database.exec(`BEGIN; ${stored("net.sql")} COMMIT`);
  database.close();
  const { at, shown } = JSON.parse(stored("shown.json"));
  // At the time of its recording, since its unread mail would have expired by now.
  net.preload(net.write("clock.cjs", `const { now } = Date; Date.now = () => now() - ${Date.now() - at};`));
  await net.up();
  expect(await shownBy(net, repository)).toEqual(shown);
});

test("no chart has lost or reshaped a state without a migration and a new fixture", () => {
  expect(brokenStates(JSON.parse(fixture(versions.at(-1), "shapes.json")), charts)).toEqual([]);
});

test("that check sees a renamed state and a new region, and lets a new state pass", () => {
  const chart = (states, more) => [
    { name: "c", machine: createMachine({ type: "parallel", states: { r: { initial: "a", states }, ...more } }) },
  ];
  const stored = { c: shapeOf(chart({ a: {}, b: {} })[0].machine) };
  expect(brokenStates(stored, chart({ a: {}, b: {}, c: {} }))).toEqual([]);
  expect(brokenStates(stored, chart({ a: {}, renamed: {} }))).toEqual(["c: r.b"]);
  expect(brokenStates(stored, chart({ a: {}, b: {} }, { another: {} }))).toEqual(["c: (root)"]);
});
