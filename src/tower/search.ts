import { lstat, readdir, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../machines/refusal.ts";
import type { SearchInput, SearchTool } from "../protocol/commands/tower.ts";
import { type CredentialPaths, isCredentialName, realPathOf } from "./credential-paths.ts";
import { literal, pathspecsOf, SearchGit } from "./search-git.ts";

const usualLimits = { grep: 100, find: 1000, ls: 500 };
const most = { lines: 2000, context: 20, lineLength: 500, characters: 50_000 };
/** Characters of paths for one command line, on any system. */
const batchLength = 20_000;

export interface Search {
  tool: SearchTool;
  /** A real path that `guardedPath` has let through. */
  root: string;
  input: SearchInput;
  trackedOnly: boolean;
  credentials: CredentialPaths;
}

const within = (value: number | null | undefined, usual: number, top: number): number =>
  Math.min(Math.max(Math.trunc(value ?? usual), 0), top);

function* batchesOf(files: readonly string[]): Generator<string[]> {
  let [batch, length]: [string[], number] = [[], 0];
  for (const file of files) {
    batch.push(file);
    length += literal(file).length + 3;
    if (length < batchLength) continue;
    yield batch;
    [batch, length] = [[], 0];
  }
  yield batch;
}

/** A link, or a folder that has become one, may lead anywhere; a submodule is listed as one name, and holds many. */
async function readable(credentials: CredentialPaths, folder: string, files: readonly string[]): Promise<string[]> {
  const realFolders = new Map<string, Promise<string | null>>();
  async function isReadable(file: string): Promise<boolean> {
    const path = join(folder, file);
    if (file.startsWith("../") || credentials.covers(path)) return false;
    const parent = dirname(path);
    if (!realFolders.has(parent)) realFolders.set(parent, realPathOf(parent));
    return (await realFolders.get(parent)) === parent && Boolean((await lstat(path).catch(() => null))?.isFile());
  }
  const verdicts = await Promise.all(files.map(isReadable));
  return files.filter((_, index) => verdicts[index]);
}

async function* entriesOf({ root, trackedOnly, credentials }: Search): AsyncGenerator<string> {
  const files = trackedOnly ? await new SearchGit(root).tracked([]) : null;
  const tracked = files && new Set(files.filter((file) => !isCredentialName(file)).map((file) => file.split("/")[0]));
  for (const name of (await readdir(root)).sort()) {
    const path = join(root, name);
    if (tracked?.has(name) === false || credentials.covers(path)) continue;
    const real = await realPathOf(path);
    if (!real || credentials.covers(real) || (trackedOnly && real !== path)) continue;
    yield (await stat(real).catch(() => null))?.isDirectory() ? `${name}/` : name;
  }
}

async function* linesOf(search: Search, limit: number): AsyncGenerator<string> {
  const { tool, root, input, trackedOnly, credentials } = search;
  const isFile = !(await stat(root)).isDirectory();
  if (isFile && tool !== "grep") throw new Refusal("no-folder", `${input.path} is no folder. Use read or grep.`);
  if (tool === "ls") return yield* entriesOf(search);
  const folder = isFile ? dirname(root) : root;
  const git = new SearchGit(folder);
  const glob = tool === "find" ? input.pattern : input.glob;
  const pathspecs = isFile ? [literal(basename(root))] : glob ? pathspecsOf(glob) : [];
  const listed = trackedOnly ? git.tracked(pathspecs) : isFile ? [basename(root)] : git.unignored(pathspecs);
  const extent = { context: within(input.context, 0, most.context), most: limit + 1 };
  for (const batch of batchesOf(await listed)) {
    const files = await readable(credentials, folder, batch);
    if (tool === "find") yield* files;
    else
      for await (const { file, line, text } of git.matches(files, input, extent))
        yield `${file}:${line}: ${text.slice(0, most.lineLength).toWellFormed().replace(/\r$/, "")}`;
  }
}

/**
 * A run's grep, find or ls. The files are chosen first, and the pattern meets no others. Filtering a result would
 * not do: where its limit cuts it off, or whether it fails, tells what the hidden files hold.
 */
export async function answerSearch(search: Search): Promise<string> {
  const limit = within(search.input.limit, usualLimits[search.tool], most.lines) || 1;
  const lines: string[] = [];
  let length = 0;
  for await (const line of linesOf(search, limit)) {
    length += line.length;
    if (lines.length === limit || length > most.characters)
      return [...lines, "", "[There is more. Narrow the search.]"].join("\n");
    lines.push(line);
  }
  return lines.join("\n") || (search.trackedOnly ? "Nothing found in tracked files" : "Nothing found");
}
