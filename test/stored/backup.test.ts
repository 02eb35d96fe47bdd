import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

test("a backup of the running net is restored whole, and what it replaces is kept", async () => {
  const net = await startNet();
  await net.agent("early");
  await net.json("send", "early", "kept in the backup");
  const conversation = (agent, top = net.paths.state) => join(top, "agents", agent, "session.jsonl");
  for (const agent of ["lost", "damaged", "working"]) net.write(conversation(agent), "{}\n");
  const { folder } = await net.json("backup", "my backup");
  expect(statSync(folder).mode & 0o077).toBe(0);
  expect((await net.sb("backup", folder)).stderr).toMatch(/is not empty/);
  await net.agent("late");
  expect((await net.sb("backup", "restore", folder)).stderr).toMatch(/run sb stop first/);

  await net.sb("stop");
  rmSync(dirname(conversation("lost")), { recursive: true });
  net.write(conversation("damaged"), "???");
  for (const agent of ["working", "newer"]) net.write(conversation(agent), "{}\n[]\n");
  net.write("broken/net.db", "no database");
  expect((await net.sb("backup", "restore", "broken")).stderr).toMatch(/cannot be restored.*Nothing was changed/);
  const { replaced } = await net.json("backup", "restore", folder);
  await net.up();

  expect((await net.json("actor", "ls")).map(({ name }) => name)).toEqual(["early"]);
  expect(await net.json("messages", "queued", "early")).toMatchObject([{ text: "kept in the backup" }]);
  const texts = ["lost", "damaged", "working", "newer"].map((agent) => readFileSync(conversation(agent), "utf8"));
  expect(texts).toEqual(["{}\n", "{}\n", "{}\n[]\n", "{}\n[]\n"]);
  expect(readFileSync(conversation("damaged", replaced), "utf8")).toBe("???");
  expect(readdirSync(replaced)).toEqual(expect.arrayContaining(["net.db", "agents", "config.json"]));
});
