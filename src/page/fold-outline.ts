import type { Outline, OutlineNode } from "../../machines/outline.ts";
import { isWithin } from "../protocol/chart-drawing.ts";

/** The states that a chart can be focused on: each that has children, down to the first parallel one. */
export const focusPaths = ({ path, type, children }: OutlineNode): string[] =>
  children.length === 0 ? [] : [path, ...(type === "parallel" ? [] : children.flatMap(focusPaths))];

/** A chart in which only one state and its ancestors show their children. Arrows end at what hides their ends. */
export function foldOutline({ root, edges }: Outline, focus: string): Outline {
  const folded: string[] = [];
  const fold = (node: OutlineNode): OutlineNode => {
    const isOpen = isWithin(focus, node.path);
    if (node.children.length === 0 || (isOpen && node.type === "parallel")) return node;
    if (isOpen) return { ...node, children: node.children.map(fold) };
    folded.push(node.path);
    const description = `Holds ${node.children.map(({ name }) => name).join(", ")}.`;
    return { ...node, name: `${node.name} …`, description, children: [] };
  };
  const shown = fold(root);
  const coverOf = (path: string): string | undefined => folded.find((cover) => isWithin(path, cover));
  const visible = edges.flatMap((edge) => {
    const source = coverOf(edge.source) ?? edge.source;
    const targets = [...new Set(edge.targets.map((target) => coverOf(target) ?? target))];
    const isHidden = folded.includes(source) && targets.every((target) => target === source);
    return isHidden ? [] : [{ lifted: { ...edge, source, targets }, from: edge.source.slice(source.length + 1) }];
  });
  // Hidden states can leave in the same way, and then each row names its own.
  const alike = Map.groupBy(visible, ({ lifted }) =>
    [lifted.source, lifted.targets, lifted.event, lifted.guard].join(),
  );
  const named = [...alike.values()].flatMap((twins) =>
    twins.map(({ lifted, from }) =>
      from && twins.length > 1 ? { ...lifted, event: `${from}: ${lifted.event}` } : lifted,
    ),
  );
  return { root: shown, edges: named };
}
