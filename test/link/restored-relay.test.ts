import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { pair } from "./setup.ts";

test("a relay that is restored from a backup gets the roster's missing changes back from its members", async () => {
  const { relay, ann, bob } = await pair();
  const [team, backup] = [ann.team.id, join(ann.home, "backup")];
  await relay.kill();
  cpSync(relay.data, backup, { recursive: true });
  await relay.start();
  await ann.ask("link.rotate", { team });
  await relay.kill();
  rmSync(relay.data, { recursive: true });
  cpSync(backup, relay.data, { recursive: true });
  await relay.start();

  const { epoch } = await ann.ask("link.rotate", { team });
  await bob.sees(() => bob.team.epoch === epoch);
  expect(epoch).toBe(4);
  expect([...ann.team.alarms, ...bob.team.alarms].join()).toMatch(/missing changes were sent to it again/);
});
