import { charts } from "../../machines/charts.ts";
import { outline } from "../../machines/outline.ts";
import { faultKinds } from "./faults.ts";

const simulated = "session subagent tower head run instruction claim slot pause train car item auto budget stall".split(
  " ",
);
const leavesOf = (node) => (node.children.length > 0 ? node.children.flatMap(leavesOf) : [node.path]);

/** What a range of seeds did, and how much of each chart that reached. */
export class Counts {
  seeds = 0;
  steps = 0;
  acknowledged = 0;
  kept = 0;
  returned = 0;
  lost = 0;
  landings = 0;
  forgotten = 0;
  faults = Object.fromEntries(faultKinds.map((kind) => [kind, 0]));
  #reached = new Map(charts.map(({ name }) => [name, { states: new Set(), edges: new Set() }]));

  fault(kind) {
    this.faults[kind]++;
  }

  step(chart, { to, edges }) {
    const reached = this.#reached.get(chart);
    this.steps++;
    for (const state of to) reached.states.add(state);
    for (const edge of edges) reached.edges.add(edge);
  }

  /** For each simulated chart: how many states and transitions it has, and those that no seed reached. */
  coverage() {
    return simulated.map((chart) => {
      const { root, edges } = outline(charts.find(({ name }) => name === chart).machine);
      const reached = this.#reached.get(chart);
      // A state that is only passed through shows in no journal row but by its transitions.
      const passed = new Set(edges.filter(({ id }) => reached.edges.has(id)).map(({ source }) => source));
      const states = leavesOf(root);
      return {
        chart,
        states: states.length,
        transitions: edges.length,
        missedStates: states.filter((state) => !reached.states.has(state) && !passed.has(state)),
        missedTransitions: edges.map(({ id }) => id).filter((id) => !reached.edges.has(id)),
      };
    });
  }
}
