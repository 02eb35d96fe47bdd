import { readFile, realpath, stat } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";

export interface Repository {
  /** The top of the checkout or linked worktree that holds the folder. */
  checkout: string;
  /** The top of the main checkout; for a bare repository, its own folder. */
  main: string;
}

const textOf = (path: string): Promise<string> => readFile(path, "utf8").then((text) => text.trim());

/** A `.git` file points to a git folder. Only a linked worktree's has a `commondir`; a submodule's has none. */
async function mainOf(checkout: string): Promise<string> {
  const gitFolder = resolve(checkout, (await textOf(join(checkout, ".git"))).replace(/^gitdir: /, ""));
  const common = await realpath(resolve(gitFolder, await textOf(join(gitFolder, "commondir"))));
  return basename(common) === ".git" ? dirname(common) : common;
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
