import { expect, test } from "vitest";
import { outcomesUnderCap } from "./under-cap.ts";

test("each input past a limit is refused under a memory cap, with a cause that is no overflow", async () => {
  const outcomes = await outcomesUnderCap();
  const isClear = ({ name, message }) => ["Refusal", "ZodError"].includes(name) && !/call stack/.test(message);

  expect(outcomes.length).toBeGreaterThan(25);
  expect(outcomes.filter((outcome) => !isClear(outcome))).toEqual([]);
});
