import { expect, test } from "vitest";
import { createActor } from "xstate";
import { sessionMachine } from "../../machines/session/machine.ts";
import { kindOfRole } from "../../machines/subagent/kind.ts";

const free = { tabMain: null, integrator: null };

/** The chart alone. Each method returns the code of its refusal, if there is one. */
function session({ planFirst = true } = {}) {
  const actor = createActor(sessionMachine, { input: { id: "s", name: "s", process: null } }).start();
  const send = (event) => {
    let code;
    const listener = actor.on("refuse", (refusal) => {
      code = refusal.code;
    });
    actor.send(event);
    listener.unsubscribe();
    return code;
  };
  send({ type: "promote", by: "tool", facts: free });
  return {
    send,
    create: (fields) => send({ type: "todo", change: { action: "create", fields: { subject: "s", ...fields } } }),
    update: (id, fields) => send({ type: "todo", change: { action: "update", id, fields } }),
    dispatch: (role, name = "child") =>
      send({
        type: "dispatch",
        name,
        kind: kindOfRole(role),
        facts: { planFirst, todos: actor.getSnapshot().context.todos },
      }),
  };
}

test.each([
  ["worker", "plan-first"],
  ["Watchdog", "plan-first"],
  ["made-up", "plan-first"],
  [null, "plan-first"],
  ["scout", undefined],
  ["planner", undefined],
  ["reviewer", undefined],
  ["visual-tester", undefined],
  ["adversarial-reviewer", undefined],
])("without a plan, the role %s gives %s", (role, refusal) => {
  expect(session().dispatch(role)).toBe(refusal);
});

test.each(["single-loop", "Single Loop", "fan-out", "FAN-OUT/FAN-IN", "fan_out_fan_in", "orchestrator-worker"])(
  "the graph %s opens the gate, and finishing the plan arms it again",
  (graph) => {
    const main = session();
    main.create({ metadata: { graph } });
    expect(main.dispatch("worker")).toBeUndefined();
    main.update(1, { status: "completed" });
    expect(main.dispatch("worker")).toBe("plan-first");
  },
);

test("a todo without a known graph is no plan", () => {
  const main = session();
  for (const metadata of [{}, { graph: "waterfall" }, { graph: "constructor" }, { graph: true }])
    main.create({ metadata });
  expect(main.dispatch("worker")).toBe("plan-first");
});

test("other duties pass, and so does everybody with planFirst off", () => {
  expect(session({ planFirst: false }).dispatch("worker")).toBeUndefined();
  for (const duty of ["integrator", "standing"]) {
    const main = session();
    main.send({ type: "duty", duty, reason: "r", facts: free });
    expect(main.dispatch("worker")).toBeUndefined();
  }
});

test("blockedBy with an unknown id or a cycle is refused, and so is a worker whose todo is blocked", () => {
  const main = session();
  main.create({ metadata: { graph: "fan-out" } });
  main.create({ owner: "api" });
  expect(main.create({ blockedBy: [9] })).toBe("unknown-todo");
  expect(main.create({ blockedBy: [3] })).toBe("todo-cycle");
  expect(main.create({ owner: "Docs", blockedBy: [2] })).toBeUndefined();
  expect(main.update(2, { blockedBy: [3] })).toBe("todo-cycle");

  expect(main.dispatch("worker", "docs")).toBe("todo-blocked");
  expect(main.dispatch("worker", "api")).toBeUndefined();
  main.update(2, { status: "completed" });
  expect(main.dispatch("worker", "docs")).toBeUndefined();
});
