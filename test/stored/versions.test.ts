import { readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { expect, onTestFinished, test, vi } from "vitest";
import { createMachine } from "xstate";
import { charts } from "../../machines/charts.ts";
import { netDatabase } from "../../src/store/net-database.ts";
import { LocalRelay } from "../relay/local-relay.ts";
import { startNet } from "../support/net.ts";
import { brokenStates, shapeOf } from "./shapes.ts";
import { shownBy } from "./shown.ts";

const versions = netDatabase.migrations.map((_, index) => index + 1);
const fixture = (version, name) => readFileSync(join(import.meta.dirname, `version-${version}`, name), "utf8");

function restore(file, sql) {
  const database = new DatabaseSync(file);
  database.exec(`BEGIN; ${sql} COMMIT`);
  database.close();
}

test.each(versions)("a net that was stored at schema version %i opens whole, with its team", async (version) => {
  const { at, asked, shown } = JSON.parse(fixture(version, "shown.json"));
  // At the time of its recording, since its unread mail would have expired by now.
  const { now } = Date;
  const age = now() - at;
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now() - age);
  onTestFinished(() => clock.mockRestore());
  const relay = new LocalRelay();
  onTestFinished(() => relay.close());
  restore(join(relay.data, "relay.db"), fixture(version, "relay.sql"));
  // It keeps its address, and holds its mail back until the net has been looked at.
  await (await relay.start()).kill();

  const net = await startNet({ up: false });
  const repository = net.repo();
  const stored = (name) => fixture(version, name).replaceAll("@HOME@", net.home).replaceAll("@RELAY@", relay.origin);
  for (const [name, text] of Object.entries(JSON.parse(stored("files.json"))))
    net.write(join(net.paths.state, name), text);
  restore(net.paths.database, stored("net.sql"));
  net.preload(net.write("clock.cjs", `const { now } = Date; Date.now = () => now() - ${age};`));
  await net.up();
  expect(await shownBy(net, repository)).toEqual(shown);

  await relay.start();
  expect(await net.boss.request("link.wait", { id: asked })).toMatchObject({ text: "Sealed long ago" });
  const [{ id, epoch }] = shown.teams;
  expect(await net.boss.request("link.rotate", { team: id })).toMatchObject({ epoch: epoch + 1, alarms: [] });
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
