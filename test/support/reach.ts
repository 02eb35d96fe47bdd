import { getStateNodes } from "xstate";
import { getShortestPaths } from "xstate/graph";

const allNodes = (node) => Object.values(node.states).flatMap((child) => [child, ...allNodes(child)]);

/**
 * Generates paths through a chart from sample events, and lists the states that none reaches. States are
 * told apart by their value and by `distinguish(context)`: the part of the context that guards read.
 */
export function explore(machine, { input, events, distinguish = () => null }) {
  const serializeState = ({ value, context }) => JSON.stringify([value, distinguish(context)]);
  const paths = getShortestPaths(machine, { input, events, serializeState });
  const reached = new Set(paths.flatMap(({ state }) => getStateNodes(machine.root, state.value)));
  const unreached = allNodes(machine.root).filter((node) => !reached.has(node));
  return { paths, unreached: unreached.map((node) => node.path.join(".")) };
}
