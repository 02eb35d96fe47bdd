import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createMachine } from "xstate";
import { Claims } from "../../actors/claims/claims.ts";
import { isHeld, sharedPart } from "../../actors/claims/clashes.ts";
import { claimChart } from "../../machines/claims/claim.ts";
import { bareRuntime } from "../support/bare-runtime.ts";

const holders = ["a", "b", "c", "d"];
const move = fc.record({
  holder: fc.constantFrom(...holders),
  act: fc.constantFrom("take", "take", "take", "release"),
  resources: fc.subarray(["/p/src", "/p/src/a", "/p/src/b", "lock:x", "lock:y", "port:1"], {
    minLength: 1,
    maxLength: 2,
  }),
});

test("whatever agents claim and release, no two hold the same thing, and every wait can end", async () => {
  const world = bareRuntime([claimChart]);
  const runtime = world.open();
  const claims = new Claims({ runtime, mail: { notify() {} } });
  const open = () => runtime.actors.living(claimChart);
  const property = fc.asyncProperty(fc.array(move, { minLength: 8, maxLength: 30 }), async (moves) => {
    for (const holder of holders) claims.release(holder, "all");
    for (const { holder, act, resources } of moves) {
      try {
        if (act === "take") claims.take(holder, null, resources);
        else claims.release(holder, resources);
      } catch (error) {
        expect(error.code).toBe("claim-cycle");
      }
      const held = open().filter(isHeld);
      const isShared = ({ context }) =>
        held.some(
          (other) => other.context.holder !== context.holder && sharedPart(other, context.resources).length > 0,
        );
      expect(held.filter(isShared)).toEqual([]);
    }
    // Only an agent that waits for nothing can finish its work.
    for (const _round of holders)
      for (const holder of holders)
        if (open().every((claim) => claim.context.holder !== holder || isHeld(claim))) claims.release(holder, "all");
    expect(open().map(({ context }) => context)).toEqual([]);
    await runtime.transaction.committed();
  });
  await fc.assert(property, { numRuns: 60 });
});

test("a claim on several things is not overtaken, except by those it waits for and their subagents", () => {
  const childChart = {
    name: "child",
    machine: createMachine({ initial: "working", states: { working: {} } }),
    describe: ({ id }) => ({ position: "subagent", name: id, parent: "a" }),
  };
  const world = bareRuntime([claimChart, childChart]);
  const runtime = world.open();
  const claims = new Claims({ runtime, mail: { notify() {} } });
  const take = (holder, ...resources) => claims.take(holder, null, resources).id;
  const areHeld = (...ids) => ids.map((id) => isHeld(runtime.actors.get(id)));
  runtime.create(childChart, "child", null);
  take("a", "/p/src");
  take("b", "port:1");
  take("c", "port:2");
  const wide = take("w", "/p/src", "lock:x", "lock:y");

  const [x, y, inside] = [take("b", "lock:x"), take("c", "lock:y"), take("child", "/p/src/a")];
  expect(areHeld(wide, x, y, inside)).toEqual([false, false, false, true]);

  // Now w waits for a, and a for c, so c must not wait for w.
  take("a", "port:2");
  expect(areHeld(x, y)).toEqual([false, true]);

  for (const holder of ["c", "child", "a"]) claims.release(holder, "all");
  expect(areHeld(wide, x)).toEqual([true, false]);
});

test("the line keeps its order when the clock is set back", () => {
  const world = bareRuntime([claimChart]);
  const runtime = world.open();
  const claims = new Claims({ runtime, mail: { notify() {} } });
  claims.take("a", null, ["lock:x"]);
  const first = claims.take("b", null, ["lock:x", "/p/src"]);
  world.clock.advance(-30_000);
  const second = claims.take("c", null, ["/p/src"]);
  claims.release("a", "all");
  expect([first, second].map(({ id }) => isHeld(runtime.actors.get(id)))).toEqual([true, false]);
});
