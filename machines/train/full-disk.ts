export const diskIsFull = "the disk is full";

const fullDisk = new RegExp(`no space left on device|out of diskspace|disk quota exceeded|${diskIsFull}`, "i");

export const tellsOfFullDisk = (text: string): boolean => fullDisk.test(text);

/** A disk is often full only for moments, so a train tries again after each of these before it calls the boss. */
export const pausesMs = [5000, 15_000, 45_000, 135_000, 400_000];
