import { expect, test } from "vitest";
import { readClaudeCharges } from "../../src/spend/read-claude-charges.ts";

test.each(["__proto__", "constructor"])("a transcript that is called %s gets a cursor like any other", async (name) => {
  const { cursor } = await readClaudeCharges(`no-such-folder/${name}`, { offset: 0, forkedAt: 0 });
  expect(Object.keys(cursor.claude.files)).toEqual([name]);
  expect(["offset" in {}, "offset" in Object]).toEqual([false, false]);
});
