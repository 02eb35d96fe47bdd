import { constants } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { Refusal } from "../../machines/refusal.ts";

export interface Chunk {
  id: string;
  name: string;
  size: number;
  offset: number;
  bytes: Uint8Array;
}

const abandonedMs = 86_400_000;

/** The path goes into a prompt and from there into shell commands, so it needs no quoting. The extension stays. */
const safeName = (name: string): string =>
  name
    .replace(/^.*[/\\]/s, "")
    .replaceAll(/[^\p{L}\p{N}._-]+/gu, "_")
    .slice(-60)
    .toWellFormed()
    .replace(/^[.-]+/, "") || "file";

/** Files that the boss hands to agents. A chunk that is sent twice does no harm. */
export class Uploads {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  start(): void {
    void this.#removeAbandoned().catch(() => {});
  }

  /** Returns the file's path once it is whole. */
  async put({ id, name, size, offset, bytes }: Chunk): Promise<string | null> {
    const [part, path] = [join(this.#folder, `${id}.part`), join(this.#folder, `${id}-${safeName(name)}`)];
    if (offset + bytes.length > size) throw new Refusal("usage", `the chunk ends beyond the size of ${size} bytes.`);
    if (await stat(path).catch(() => null)) return path;
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    const file = await open(part, constants.O_CREAT | constants.O_WRONLY, 0o600);
    try {
      const stored = (await file.stat()).size;
      if (offset > stored) throw new Refusal("upload-gap", `only ${stored} bytes have arrived. Upload the file again.`);
      for (let done = 0; done < bytes.length; )
        done += (await file.write(bytes, done, bytes.length - done, offset + done)).bytesWritten;
      if (offset + bytes.length < size) return null;
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(part, path);
    return path;
  }

  async #removeAbandoned(): Promise<void> {
    for (const name of await readdir(this.#folder)) {
      const path = join(this.#folder, name);
      if (/^[a-z0-9]+\.part$/.test(name) && (await stat(path)).mtimeMs < Date.now() - abandonedMs) await rm(path);
    }
  }
}
