import { constants, open } from "node:fs/promises";

const chunkBytes = 64 * 1024;
const newline = 10;

export interface FileLine {
  text: string;
  /** Where the line starts, in bytes. */
  offset: number;
}

/** A file's lines from `end` towards its start, so the cost follows what is read and not the file's size. */
export async function* linesBackwards(path: string, end = Number.POSITIVE_INFINITY): AsyncGenerator<FileLine> {
  // Non-blocking, so that a FIFO under this name cannot hang the open.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK).catch(() => null);
  if (!file) return;
  try {
    let position = Math.min(end, (await file.stat()).size);
    let tail: Buffer[] = [];
    while (position > 0) {
      let chunk = Buffer.allocUnsafe(Math.min(chunkBytes, position));
      position -= chunk.length;
      await file.read(chunk, 0, chunk.length, position);
      for (let cut = chunk.lastIndexOf(newline); cut >= 0; cut = chunk.lastIndexOf(newline)) {
        const text = Buffer.concat([chunk.subarray(cut + 1), ...tail]).toString();
        if (text) yield { text, offset: position + cut + 1 };
        tail = [];
        chunk = chunk.subarray(0, cut);
      }
      tail.unshift(chunk);
    }
    const text = Buffer.concat(tail).toString();
    if (text) yield { text, offset: 0 };
  } finally {
    await file.close();
  }
}
