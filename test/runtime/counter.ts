import { assign, emit, setup } from "xstate";
import { refuse } from "../../machines/refusal.ts";

const machine = setup({
  actions: {
    refuse: emit((_, params) => ({ type: "refuse", ...params })),
    count: assign({ count: ({ context }) => context.count + 1 }),
    explode: () => {
      throw new Error("boom");
    },
  },
}).createMachine({
  id: "counter",
  context: ({ input }) => ({ name: input.name, count: 0, key: null, padding: "" }),
  initial: "counting",
  states: {
    counting: {
      on: {
        add: { actions: "count" },
        throw: { actions: ["count", emit({ type: "job" }), "explode"] },
        no: { actions: refuse("never") },
        take: { actions: assign({ key: ({ event }) => event.key }) },
        grow: { actions: ["count", assign({ padding: "x".repeat(100_000) })] },
        work: { actions: emit({ type: "job" }) },
        remind: { actions: emit({ type: "timer.set", name: "add", ms: 5000, event: { type: "add" } }) },
        end: "ended",
      },
    },
    ended: { tags: "ended", on: { add: "counting" } },
  },
});

/** A small chart that can be made to throw. */
export const counterChart = {
  name: "counter",
  machine,
  bossEvents: {},
  describe: ({ context }) => ({ position: null, name: context.name, attention: null, process: null }),
  keys: ({ context }) => (context.key ? [context.key] : []),
  explain: () => "it never does that.",
};

export function counters(runtime, ...names) {
  for (const name of names) runtime.create(counterChart, name, { name });
  return runtime.transaction.committed();
}

export const countOf = (runtime, id) => runtime.actors.get(id).context.count;
export const eventsOf = (runtime, id) => runtime.history(runtime.actors.get(id).seq, 1000).map(({ event }) => event);
