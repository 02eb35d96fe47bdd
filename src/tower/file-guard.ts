import { Refusal } from "../../machines/refusal.ts";
import { locateFile } from "../claims/resolve-resource.ts";
import { type CredentialPaths, realPathOf } from "./credential-paths.ts";

const searches = ["grep", "find"];
const fileTools = ["read", "ls", ...searches];

const refused = (cause: string): Refusal =>
  new Refusal("credential-path", `${cause}, and no tower run may read credentials. Go on without it.`);

/** The real path that a call of pi's reading tools names; null for any other tool. Refuses a credential path. */
export async function guardedPath(
  known: () => Promise<CredentialPaths>,
  tool: string,
  { path }: Record<string, unknown>,
  vetMissing?: (path: string) => Promise<void>,
): Promise<string | null> {
  if (!fileTools.includes(tool)) return null;
  const credentials = await known();
  const given = String(path ?? "") || ".";
  const written = credentials.absolute(given);
  const real = await realPathOf(written);
  const target = real ?? (await locateFile(written, "/")).file;
  if (credentials.covers(written) || credentials.covers(target)) throw refused(`${given} is a credential path`);
  // That a path is missing is news too, so it takes the same leave as one that is there.
  if (!real) await vetMissing?.(target);
  // pi would try other spellings of a missing file, which nobody has checked.
  if (!real) throw new Refusal("no-such-file", `${given} does not exist. Look for it with find or ls.`);
  if (searches.includes(tool) && (credentials.liesBelow(written) || credentials.liesBelow(real)))
    throw refused(`a search of ${given} would reach a credential path`);
  return real;
}
