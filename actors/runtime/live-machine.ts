import { type AnyActorRef, type AnyStateMachine, createActor, type EventObject, type Snapshot } from "xstate";
import { edgesOf, type OutlineEdge } from "../../machines/outline.ts";
import type { Actor } from "./actor.ts";
import { type Configuration, configurationOf } from "./configuration.ts";

/** What a chart decided. Nothing has been done about it yet. */
export interface Decision {
  configuration: Configuration;
  context: unknown;
  edges: string[];
  effects: EventObject[];
}

const edgeTables = new WeakMap<AnyStateMachine, ReadonlyMap<unknown, OutlineEdge>>();

/** One running XState root actor. After it has thrown it is spent, and another is restored in its place. */
export class LiveMachine {
  readonly #machine: AnyStateMachine;
  readonly #ref: AnyActorRef;
  #edges: string[] = [];
  #effects: EventObject[] = [];

  constructor(machine: AnyStateMachine, from: { input: unknown } | { snapshot: Snapshot<unknown> }) {
    const edges = edgeTables.get(machine) ?? edgesOf(machine.root);
    edgeTables.set(machine, edges);
    this.#machine = machine;
    this.#ref = createActor(machine, {
      ...from,
      inspect: (seen) => {
        if (seen.type !== "@xstate.microstep") return;
        for (const transition of seen._transitions) {
          const edge = edges.get(transition);
          if (edge) this.#edges.push(edge.id);
        }
      },
    });
    this.#ref.on("*", (effect) => this.#effects.push(effect));
    // Without an observer XState rethrows from a timer, which would end the server.
    this.#ref.subscribe({ error: () => {} });
    this.#ref.start();
  }

  static restore({ chart, configuration, context }: Actor): LiveMachine {
    const snapshot = { status: "active", value: configuration.value, context, children: {}, historyValue: {} };
    return new LiveMachine(chart.machine, { snapshot: snapshot as unknown as Snapshot<unknown> });
  }

  decide(event: EventObject): Decision {
    this.#edges = [];
    this.#effects = [];
    this.#ref.send(event);
    return this.lastDecision();
  }

  lastDecision(): Decision {
    const { status, error, value, context } = this.#ref.getSnapshot();
    if (status === "error") throw error;
    const configuration = configurationOf(this.#machine, JSON.stringify(value));
    return { configuration, context, edges: this.#edges, effects: this.#effects };
  }
}
