import { open, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Store } from "../../actors/runtime/ports.ts";
import { type Cursor, fileKey } from "../../actors/spend/spend.ts";

async function headerOf(path: string): Promise<{ line: string; fields: { cwd?: unknown } | null } | undefined> {
  const file = await open(path);
  try {
    for await (const line of file.readLines()) return { line, fields: JSON.parse(line) };
    return undefined;
  } finally {
    await file.close();
  }
}

/** Keeps the place up to which a file's spend is booked. It notes the header that it fits, so a repeat changes nothing. */
function shiftCursor(store: Store, path: string, before: number, headerBytes: number): void {
  const cursors = store.collection<Cursor & { headerBytes?: number }>("spend-cursor");
  const key = fileKey(path);
  const cursor = cursors.get(key);
  if (!cursor?.offset) return;
  cursors.put(key, { ...cursor, headerBytes, offset: cursor.offset + headerBytes - (cursor.headerBytes ?? before) });
  store.commit([], []);
}

/** pi resumes a conversation in the folder that its file's first line names, and exits if that is gone. */
export async function moveSessionFolders(folder: string, moved: (path: string) => string, store: Store): Promise<void> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  for (const { parentPath, name } of entries.filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))) {
    const path = join(parentPath, name);
    const { line = "", fields } = (await headerOf(path).catch(() => undefined)) ?? {};
    if (typeof fields?.cwd !== "string" || moved(fields.cwd) === fields.cwd) continue;
    const header = Buffer.from(JSON.stringify({ ...fields, cwd: moved(fields.cwd) }));
    const rest = (await readFile(path)).subarray(Buffer.byteLength(line));
    try {
      await writeFile(`${path}.new`, [header, rest], { mode: 0o600, flush: true });
      shiftCursor(store, path, Buffer.byteLength(line), header.length);
      await rename(`${path}.new`, path);
    } finally {
      await rm(`${path}.new`, { force: true });
    }
  }
}
