import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

test("the demo lands its branches, leaves nothing behind, and never touches the user's pi folder", async () => {
  const net = await startNet({ up: false });
  const scratch = join(net.home, "tmp");
  mkdirSync(scratch);
  const before = readdirSync(net.paths.agent);

  const { code, stdout, stderr } = await net.sb("demo", {
    env: { CI: "true", TMPDIR: scratch, NODE_DISABLE_COMPILE_CACHE: "1" },
  });

  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).toMatch(
    /model is scripted.*http:\/\/127\.0\.0\.1:\d+\/.*promoted.*refused a worker: plan first.*has a plan.*departs/s,
  );
  for (const subject of ["Add the cart", "Add the search", "Add the checkout"]) expect(stdout).toContain(subject);
  expect(readdirSync(scratch)).toEqual([]);
  expect(readdirSync(net.paths.agent)).toEqual(before);
});
