import { workspaceName } from "./status.ts";

const tailOf = (path: string, depth: number): string => path.split(/[/\\]/).slice(-depth).join("/");

/** Names workspaces that stand side by side. Those in folders of one name get as many parents as tell them apart. */
export function workspaceNames(workspaces: readonly string[]): (workspace: string) => string {
  const byName = Map.groupBy(new Set(workspaces), workspaceName);
  return (workspace) => {
    const name = workspaceName(workspace);
    const twins = byName.get(name)?.filter((other) => other !== workspace) ?? [];
    if (twins.length === 0) return name;
    const isShared = (depth: number): boolean => twins.some((twin) => tailOf(twin, depth) === tailOf(workspace, depth));
    let depth = 2;
    while (depth < workspace.length && isShared(depth)) depth++;
    return tailOf(workspace, depth);
  };
}
