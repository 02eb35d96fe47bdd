import { expect, test, vi } from "vitest";

test("a whole /boss command opens no list, which would take its Enter", async () => {
  const commands = ["auto", "auto on", "auto off"].map((words) => ({ cli: { words, fields: [] } }));
  vi.stubGlobal("BUILT_MANIFEST", JSON.stringify({ commands }));
  const { completionsOf } = await import("../../extension/boss-line.ts");
  // Test files share their worker, and the next must not get this manifest.
  vi.unstubAllGlobals();
  vi.resetModules();
  expect([await completionsOf(""), await completionsOf("auto")]).toEqual([null, null]);
  expect((await completionsOf("auto ")).map(({ value }) => value)).toEqual(["auto on", "auto off"]);
});
