import { createAtom, useSelector } from "@xstate/store-preact";
import { useLayoutEffect } from "preact/hooks";
import { folderOf, hostKindOf, workspaceName } from "../../machines/hosts/workspace.ts";

/** Every workspace that the page has met, by its short name. */
const namesakes = new Map<string, Set<string>>();
/** Counts the times that a workspace has got a namesake. Nothing else changes a name. */
const clashes = createAtom(0);

const parentsOf = (folder: string, count: number): string[] => folder.split(/[/\\]/).slice(-1 - count, -1);

/** The store calls this for the workspaces of actors. */
export function meetWorkspaces(workspaces: Iterable<string | null>): void {
  for (const workspace of workspaces) {
    if (!workspace) continue;
    const name = workspaceName(workspace);
    const known = namesakes.get(name) ?? new Set();
    if (known.has(workspace)) continue;
    namesakes.set(name, known.add(workspace));
    if (known.size > 1) clashes.set((count) => count + 1);
  }
}

/** For a view that shows workspaces which may have no actor. */
export const useWorkspaces = (workspaces: readonly (string | null)[]): void =>
  useLayoutEffect(() => meetWorkspaces(workspaces));

/** Draws again when a name changes. The app does this for all below it, except for what is inside a `memo`. */
export const useFreshNames = (): void => void useSelector(clashes);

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
