import type { Outline, OutlineEdge, OutlineNode } from "./outline.ts";

const idOf = (path: string): string => `s_${path.replaceAll(/\W/g, "_")}`;

function stateLines(node: OutlineNode): string[] {
  const head = `state "${node.name}" as ${idOf(node.path)}`;
  if (node.children.length === 0) return [head];
  const inner = node.children.flatMap((child, index) =>
    node.type === "parallel" && index > 0 ? ["--", ...stateLines(child)] : stateLines(child),
  );
  if (node.initial) inner.push(`[*] --> ${idOf(node.initial)}`);
  return [`${head} {`, ...inner.map((line) => `  ${line}`), "}"];
}

function edgeLines(edge: OutlineEdge): string[] {
  const label = [edge.event, edge.guard && `[${edge.guard}]`, edge.refusal && `refused ${edge.refusal.code}`];
  const targets = edge.targets.length > 0 ? edge.targets : [edge.source];
  return targets.map((target) => `${idOf(edge.source)} --> ${idOf(target)} : ${label.filter(Boolean).join(" ")}`);
}

export function mermaid({ root, edges }: Outline): string {
  return ["stateDiagram-v2", ...stateLines(root), ...edges.flatMap(edgeLines)].join("\n  ");
}
