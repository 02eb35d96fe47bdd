import { lstat, readdir, rm, rmdir } from "node:fs/promises";
import { join } from "node:path";

export const namesIn = (folder: string): Promise<string[]> => readdir(folder).catch(() => []);

async function isUnusedSince(path: string, before: number): Promise<boolean> {
  const file = await lstat(path).catch(() => null);
  return file?.isFile() === true && Math.max(file.mtimeMs, file.atimeMs) < before;
}

/** Removes the plain files among `names` that nobody has written or read since `before`. */
export async function removeUnused(folder: string, names: readonly string[], before: number): Promise<void> {
  for (const name of names) {
    const path = join(folder, name);
    if (await isUnusedSince(path, before)) await rm(path, { force: true });
  }
}

/** Whether the folder is gone now. */
export const removeIfEmpty = (folder: string): Promise<boolean> =>
  rmdir(folder).then(
    () => true,
    ({ code }: NodeJS.ErrnoException) => code === "ENOENT",
  );
