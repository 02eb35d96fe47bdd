import { resolve } from "node:path";
import { folderOf, workspaceName } from "../../machines/hosts/workspace.ts";
import { Refusal } from "../../machines/refusal.ts";
import { expandHome } from "../protocol/paths.ts";
import type { Caller } from "../server/handler.ts";
import type { Net } from "../server/net.ts";

/** The one of these workspaces that an id, a name or a folder means. */
export function chooseWorkspace(known: readonly string[], wanted: string, { cwd }: Pick<Caller, "cwd">): string {
  const distinct = [...new Set(known)];
  const folder = resolve(cwd ?? "/", expandHome(wanted));
  const ways = [
    (id: string): boolean => id === wanted,
    (id: string): boolean => workspaceName(id) === wanted,
    (id: string): boolean => folderOf(id) === folder,
    (id: string): boolean => id.endsWith(`:${wanted}`) || folderOf(id).endsWith(`/${wanted}`),
  ];
  const fits = ways.map((way) => distinct.filter(way)).find((list) => list.length > 0);
  if (fits?.length === 1 && fits[0]) return fits[0];
  const cause = fits ? `several workspaces fit ${wanted}` : `no workspace here is called ${wanted}`;
  throw new Refusal(
    "unknown-workspace",
    `${cause}. Use one of: ${(fits ?? distinct).slice(0, 30).join(", ") || "none yet"}.`,
  );
}

/** The workspace that is named, among those with living actors; else the caller's own. */
export function findWorkspace({ core }: Net, wanted: string | undefined, caller: Caller): string {
  if (wanted === undefined && caller.workspace) return caller.workspace;
  if (wanted === undefined) throw new Refusal("usage", "name the workspace.");
  const living = core.runtime.actors.all().flatMap(({ about }) => about.workspace ?? []);
  return chooseWorkspace([...living, ...(caller.workspace ? [caller.workspace] : [])], wanted, caller);
}
