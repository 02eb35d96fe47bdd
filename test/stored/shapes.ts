import { outline } from "../../machines/outline.ts";

const flatten = (node) => [node, ...node.children.flatMap(flatten)];

/** What a stored snapshot depends on: each state's path, and whether it is a leaf, a choice or a set of regions. */
export function shapeOf(machine) {
  const describe = ({ type, children }) =>
    type === "parallel"
      ? children
          .map(({ name }) => name)
          .sort()
          .join(" + ")
      : type;
  return Object.fromEntries(flatten(outline(machine).root).map((node) => [node.path, describe(node)]));
}

/** The stored states that the charts no longer have as they were. New states and new charts break nothing. */
export function brokenStates(stored, charts) {
  const shapes = Object.fromEntries(charts.map(({ name, machine }) => [name, shapeOf(machine)]));
  return Object.entries(stored).flatMap(([chart, shape]) =>
    Object.keys(shape)
      .filter((path) => shapes[chart]?.[path] !== shape[path])
      .map((path) => `${chart}: ${path || "(root)"}`),
  );
}
