import { type AnyStateMachine, getStateNodes, type StateValue } from "xstate";

/** One combination of active states. A chart has few, so actors share them. */
export interface Configuration {
  readonly value: StateValue;
  readonly json: string;
  readonly leaves: readonly string[];
  readonly active: ReadonlySet<string>;
  readonly tags: ReadonlySet<string>;
}

const known = new WeakMap<AnyStateMachine, Map<string, Configuration>>();

/** Throws if the value names a state that the machine does not have. */
export function configurationOf(machine: AnyStateMachine, json: string): Configuration {
  const cached = known.get(machine)?.get(json);
  if (cached) return cached;
  const value: StateValue = JSON.parse(json);
  const nodes = [...new Set(getStateNodes(machine.root, value))];
  const configuration: Configuration = {
    value,
    json,
    leaves: nodes.filter((node) => Object.keys(node.states).length === 0).map((node) => node.path.join(".")),
    active: new Set(nodes.map((node) => node.path.join("."))),
    tags: new Set(nodes.flatMap((node) => node.tags)),
  };
  known.set(machine, (known.get(machine) ?? new Map()).set(json, configuration));
  return configuration;
}
