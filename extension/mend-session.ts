import { closeSync, constants, fstatSync, openSync, readSync, writeSync } from "node:fs";

/**
 * On a full disk pi can write half a line. It would append its next entry to that half, and on resuming lose both that
 * entry and all before it. This ends the half line, as pi does when it loads a file. False while the disk has no room.
 */
export function mendSession(path: string | undefined): boolean {
  let file: number | undefined;
  try {
    file = openSync(path ?? "", constants.O_RDWR | constants.O_APPEND);
    const [last, { size }] = [Buffer.from("\n"), fstatSync(file)];
    readSync(file, last, 0, 1, Math.max(0, size - 1));
    if (last.toString() !== "\n") writeSync(file, "\n");
    return true;
  } catch {
    // Without a file there is nothing to mend.
    return file === undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}
