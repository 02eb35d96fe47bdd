import { folderOf, hostKindOf, workspaceName } from "../../machines/hosts/workspace.ts";

/** Every workspace that the page has met, by its short name. */
const namesakes = new Map<string, Set<string>>();

const parentsOf = (folder: string, count: number): string[] => folder.split(/[/\\]/).slice(-1 - count, -1);

/** The store calls this for the workspaces of actors, and a view for those that may have none. */
export function meetWorkspaces(workspaces: Iterable<string | null>): void {
  for (const workspace of workspaces) {
    if (!workspace) continue;
    const name = workspaceName(workspace);
    namesakes.set(name, (namesakes.get(name) ?? new Set()).add(workspace));
  }
}

/** A workspace's name, with as many parent folders as tell it from its namesakes, and its host if they do not. */
export function shownName(workspace: string): string {
  const [name, folder, host] = [workspaceName(workspace), folderOf(workspace), hostKindOf(workspace)];
  const folders = [...(namesakes.get(name) ?? [])].filter((other) => other !== workspace).map(folderOf);
  const isShared = (count: number): boolean =>
    folders.some((other) => other !== folder && parentsOf(other, count).join() === parentsOf(folder, count).join());
  let count = 0;
  while (count < folder.length && isShared(count)) count++;
  return [...parentsOf(folder, count), host && folders.includes(folder) ? `${name} in ${host}` : name].join("/");
}
