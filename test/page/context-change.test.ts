import * as fc from "fast-check";
import { expect, test } from "vitest";
import { undone, whatWas } from "../../machines/context-change.ts";

const stored = (value) => JSON.parse(JSON.stringify(value ?? null));

test("any context comes back from the next one and the stored change", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(0, 1, null, "a"),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("keys", "items", "value", "toString"), fc.option(tie("value"), { nil: undefined })),
    ),
  }));
  fc.assert(
    fc.property(value, value, (before, after) => {
      expect(undone(stored(after), stored(whatWas(before, after)))).toEqual(stored(before));
    }),
    { numRuns: 1000 },
  );
});

test("a change holds only what changed", () => {
  const todos = Array.from({ length: 500 }, (_, id) => ({ id }));
  expect(whatWas({ todos, name: "a" }, { todos: [...todos], name: "a" })).toBeUndefined();
  expect(whatWas({ todos, name: "a" }, { todos: todos.with(7, { id: 0 }), name: "a" })).toEqual({
    keys: { todos: { at: 7, count: 1, items: [{ id: 7 }] } },
  });
});
