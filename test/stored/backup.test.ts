import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

test("a backup of the running net is restored whole, and what it replaces is kept", async () => {
  const net = await startNet();
  await net.agent("early");
  await net.json("send", "early", "kept in the backup");
  net.write(join(net.paths.state, "agents/a-1/session.jsonl"), "{}\n");
  const { folder } = await net.json("backup", "my backup");
  expect(statSync(folder).mode & 0o077).toBe(0);
  expect((await net.sb("backup", folder)).stderr).toMatch(/is not empty/);
  await net.agent("late");
  expect((await net.sb("backup", "restore", folder)).stderr).toMatch(/run sb stop first/);

  await net.sb("stop");
  net.write("broken/net.db", "no database");
  expect((await net.sb("backup", "restore", "broken")).stderr).toMatch(/cannot be restored.*Nothing was changed/);
  const { replaced } = await net.json("backup", "restore", folder);
  await net.up();

  expect((await net.json("actor", "ls")).map(({ name }) => name)).toEqual(["early"]);
  expect(await net.json("messages", "queued", "early")).toMatchObject([{ text: "kept in the backup" }]);
  expect(readdirSync(join(net.paths.state, "agents/a-1"))).toEqual(["session.jsonl"]);
  expect(readdirSync(replaced)).toEqual(expect.arrayContaining(["net.db", "agents", "config.json"]));
});
