import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { dist } from "../support/test-net.ts";

globalThis.BUILT_MANIFEST = readFileSync(join(dist, "manifest.json"), "utf8");
const { completionsOf } = await import("../../extension/boss-line.ts");

test("a whole /boss command opens no list, which would take its Enter", async () => {
  for (const whole of ["", "auto", "gui", "queue", "stash"]) expect(await completionsOf(whole)).toBeNull();
  expect((await completionsOf("auto ")).map(({ value }) => value)).toEqual(["auto on", "auto off"]);
});
