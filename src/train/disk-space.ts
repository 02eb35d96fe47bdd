import { statfs } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Not none: a program that fails to write removes its half-written file. */
const fullBelow = { bytes: 4 * 2 ** 20, files: 64 };
const lookEveryMs = 250;

/** For what cannot be asked: a quota, a remote's disk, or one that only the check knows. */
const systemsWords = /no space left on device|out of diskspace|disk quota exceeded|not enough space on the disk/i;

export const tellsOfFullDisk = (text: string): boolean => systemsWords.test(text);

/** A file system that does not count blocks or files gives 0 as their total. Only root may use the reserved blocks. */
export async function isFull(folder: string): Promise<boolean> {
  try {
    const { blocks, bfree, bavail, bsize, files, ffree } = await statfs(folder);
    const bytesLeft = (process.getuid?.() === 0 ? bfree : bavail) * bsize;
    return (blocks > 0 && bytesLeft < fullBelow.bytes) || (files > 0 && ffree < fullBelow.files);
  } catch {
    return folder !== dirname(folder) && isFull(dirname(folder));
  }
}

/** The first of these folders whose disk is full. */
export async function fullAmong(folders: readonly string[]): Promise<string | undefined> {
  const answers = await Promise.all(folders.map(isFull));
  return folders[answers.indexOf(true)];
}

/** Looks at the disks all through `work`, since what fills one is often gone by the time that the work has failed. */
export async function watchingDisks<Result>(
  folders: readonly string[],
  work: (wasFull: () => Promise<string | undefined>) => Promise<Result>,
): Promise<Result> {
  let seen: string | undefined;
  let isOver = false;
  async function watch(): Promise<void> {
    for (; !isOver && !seen; await sleep(lookEveryMs, null, { ref: false })) seen = await fullAmong(folders);
  }
  void watch();
  try {
    return await work(async () => seen ?? (await fullAmong(folders)) ?? seen);
  } finally {
    isOver = true;
  }
}

export const fullDiskWords = (folder: string | undefined): string =>
  folder ? `the disk that holds ${folder} is full` : "a disk is full";
