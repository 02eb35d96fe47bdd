import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";

export interface Repository {
  /** The top of the checkout or linked worktree that holds the folder. */
  checkout: string;
  /** The top of the main checkout; for a bare repository, its own folder. */
  main: string;
}

const textOf = (path: string): Promise<string> => readFile(path, "utf8").then((text) => text.trim());

/** A `.git` file points to a git folder. */
const gitFolderOf = async (checkout: string): Promise<string> =>
  realpath(resolve(checkout, (await textOf(join(checkout, ".git"))).replace(/^gitdir: /, "")));

/** Only a linked worktree's git folder has a `commondir`; a submodule's has none. */
async function mainOf(checkout: string): Promise<string> {
  const gitFolder = await gitFolderOf(checkout);
  const common = await realpath(resolve(gitFolder, await textOf(join(gitFolder, "commondir"))));
  if (basename(common) === ".git") return dirname(common);
  // A submodule's git folder names its checkout, and a bare repository often lies beside a `.git` file of its own.
  const [, named = ".."] = /^\s*worktree = (.+)$/m.exec(await textOf(join(common, "config"))) ?? [];
  const top = resolve(common, named);
  return (await gitFolderOf(top).catch(() => null)) === common ? top : common;
}

/** Reads git's documented layout itself: every join and `sb` call asks, and starting git costs ten times more. */
export async function locateRepository(folder: string): Promise<Repository | null> {
  for (let checkout = folder; ; checkout = dirname(checkout)) {
    const entry = await stat(join(checkout, ".git")).catch(() => null);
    if (entry?.isDirectory()) return { checkout, main: checkout };
    if (entry?.isFile()) return { checkout, main: await mainOf(checkout).catch(() => checkout) };
    if (checkout === dirname(checkout)) return null;
  }
}

/** The repository, else the folder. A linked worktree belongs to its main checkout. */
export async function projectOf(folder: string): Promise<string> {
  const real = await realpath(folder).catch(() => folder);
  return (await locateRepository(real))?.main ?? real;
}
