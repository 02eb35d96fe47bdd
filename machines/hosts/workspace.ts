export type HostKind = "tmux" | "herdr";

/** A host's address is its kind and socket: `tmux:/tmp/tmux-1000/default`. */
export const kindOfHost = (address: string): HostKind => address.slice(0, address.indexOf(":")) as HostKind;

/** A real path never holds two slashes in a row, so the folder can be told from the rest. */
const separator = "//";

/** Without a host, a workspace is its folder. In one, it is `/home/me/app//tmux:work`. */
export const workspaceId = (folder: string, kind: HostKind, label: string): string =>
  `${folder}${separator}${kind}:${label.replaceAll("/", "-")}`;

function partsOf(workspace: string): { folder: string; kind: HostKind | null; label: string } {
  const cut = workspace.lastIndexOf(separator);
  if (cut < 0) return { folder: workspace, kind: null, label: "" };
  const [kind, ...label] = workspace.slice(cut + separator.length).split(":");
  return { folder: workspace.slice(0, cut), kind: kind as HostKind, label: label.join(":") };
}

/** Where its tower works, and its new agents start. */
export const folderOf = (workspace: string): string => partsOf(workspace).folder;

export const hostKindOf = (workspace: string): HostKind | null => partsOf(workspace).kind;

/** Short, for people: `app`, or `app (work)` where the host has another name for it. */
export function workspaceName(workspace: string): string {
  const { folder, label } = partsOf(workspace);
  const name = folder.split(/[/\\]/).at(-1) || folder;
  return label && label !== name ? `${name} (${label})` : name;
}

/** Those that a typed name fits best: by id, then by `workspaceName`, the folder's name, its path, and last `alias`. */
export function workspacesNamed(
  known: readonly string[],
  name: string,
  alias: (workspace: string) => string | undefined = () => undefined,
): string[] {
  if (known.includes(name)) return [name];
  const namings = [workspaceName, (id: string): string => workspaceName(folderOf(id)), folderOf, alias];
  const fitting = namings.map((nameOf) => known.filter((id) => nameOf(id)?.toLowerCase() === name.toLowerCase()));
  return fitting.find((some) => some.length > 0) ?? [];
}
