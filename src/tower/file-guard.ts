import { stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { Refusal } from "../../machines/refusal.ts";
import { type CredentialPaths, realPathOf } from "./credential-paths.ts";

const searches = ["grep", "find"];
const fileTools = ["read", "ls", ...searches];

const refused = (cause: string): Refusal =>
  new Refusal("credential-path", `${cause}, and no tower run may read credentials. Go on without it.`);

/** The real path that a call of pi's reading tools names; null for any other tool. Refuses a credential path. */
export async function guardedPath(
  known: () => Promise<CredentialPaths>,
  tool: string,
  { path = "." }: Record<string, unknown>,
): Promise<string | null> {
  if (!fileTools.includes(tool)) return null;
  const credentials = await known();
  const given = String(path) || ".";
  const written = credentials.absolute(given);
  const real = await realPathOf(written);
  if (credentials.covers(written) || (real && credentials.covers(real))) throw refused(`${given} is a credential path`);
  // pi would try other spellings of a missing file, which nobody has checked.
  if (!real) throw new Refusal("no-such-file", `${given} does not exist. Look for it with find or ls.`);
  if (searches.includes(tool) && (credentials.liesBelow(written) || credentials.liesBelow(real)))
    throw refused(`a search of ${given} would reach a credential path`);
  return real;
}

/** grep prints `file:1: text` or `file-1- text`. A name can look like that too, so every reading counts. */
function filesOf(tool: string, line: string): string[] {
  if (tool !== "grep") return [line];
  return [...line.matchAll(/([:-])\d+\1( |$)/g)].map(({ index }) => line.slice(0, index));
}

/** A search's result, less the lines about credential files. */
export async function sifted(
  credentials: CredentialPaths,
  { tool, path, text }: { tool: string; path: string; text: string },
): Promise<string> {
  const root = credentials.absolute(path || ".");
  const folder = (await stat(root).catch(() => null))?.isFile() ? dirname(root) : root;
  const verdicts = new Map<string, "shown" | "hidden" | "missing">();
  async function judge(file: string): Promise<"shown" | "hidden" | "missing"> {
    const written = resolve(folder, file);
    const real = await realPathOf(written);
    if (!real) return "missing";
    return credentials.covers(written) || credentials.covers(real) ? "hidden" : "shown";
  }

  const kept: string[] = [];
  for (const line of text.split("\n")) {
    const files = line ? filesOf(tool, line) : [];
    for (const file of files) if (!verdicts.has(file)) verdicts.set(file, await judge(file));
    const found = files.map((file) => verdicts.get(file));
    if (found.includes("shown") && !found.includes("hidden")) kept.push(line);
  }
  if (kept.length === 0) return "Nothing found";
  // pi's closing notice, of a limit that was reached, is the one line about no file that is worth keeping.
  return [...kept, ...(text.match(/\n\n\[[^\n]*\]$/) ?? []).map((notice) => notice.slice(1))].join("\n");
}
