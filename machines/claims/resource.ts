import { folderOf } from "../hosts/workspace.ts";

/** What can be claimed: `port:3000`, `lock:staging`, or an absolute path in a project's main checkout. */
export type Resource = string;

const isPath = (resource: Resource): boolean => !/^(port|lock):/.test(resource);

/** The folders that hold a path, outermost first. A port or a lock has none. */
export function foldersOf(resource: Resource): Resource[] {
  if (!isPath(resource)) return [];
  return [...resource.slice(0, -1).matchAll(/[/\\]/g)].map(({ index }) => resource.slice(0, index || 1));
}

export const covers = (outer: Resource, inner: Resource): boolean =>
  outer === inner || (inner.startsWith(outer) && foldersOf(inner).includes(outer));

/** As people write it: a path inside the workspace is relative. */
export function shortForm(resource: Resource, workspace: string | null): string {
  const folder = workspace && folderOf(workspace);
  return folder && covers(folder, resource) ? resource.slice(folder.length).replace(/^[/\\]/, "") || "." : resource;
}

export const listResources = (resources: readonly Resource[], workspace: string | null): string =>
  resources.map((resource) => shortForm(resource, workspace)).join(", ");
