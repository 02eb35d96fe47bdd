import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { linkEnds } from "./link-end.ts";
import { startLocalRelay } from "./setup.ts";

test("a relay that is restored from a backup gets the roster's missing changes back from its members", async () => {
  const relay = await startLocalRelay();
  const { ann, bob, until } = await linkEnds(relay);
  const backup = mkdtempSync(join(tmpdir(), "sb-backup-"));
  onTestFinished(() => rmSync(backup, { recursive: true }));
  async function rotateAfter(outage) {
    await relay.kill();
    await until(() => !ann.team().online && !bob.team().online);
    outage();
    await relay.start();
    await until(() => ann.team().online);
    await ann.teams.manage(ann.team(), { type: "rotate" });
  }

  await rotateAfter(() => cpSync(relay.data, backup, { recursive: true }));
  await rotateAfter(() => {
    rmSync(relay.data, { recursive: true });
    cpSync(backup, relay.data, { recursive: true });
  });
  await until(() => bob.team().actor.context.epoch === 4);
  expect(ann.team().actor.context.epoch).toBe(4);
  expect([...ann.alarms(), ...bob.alarms()]).toContain("rollback");
});
