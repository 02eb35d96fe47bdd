import { open, readdir, readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";

async function headerOf(path: string): Promise<{ line: string; fields: { cwd?: unknown } | null } | undefined> {
  const file = await open(path);
  try {
    for await (const line of file.readLines()) return { line, fields: JSON.parse(line) };
    return undefined;
  } finally {
    await file.close();
  }
}

/**
 * pi resumes a conversation in the folder that its file's first line names, and exits if that is gone. Yields each
 * file under `folder` that now names another, with the bytes by which it has grown.
 */
export async function* moveSessionFolders(
  folder: string,
  moved: (path: string) => string,
): AsyncGenerator<{ path: string; grownBy: number }> {
  const entries = await readdir(folder, { recursive: true, withFileTypes: true }).catch(() => []);
  for (const { parentPath, name } of entries.filter((entry) => entry.isFile() && entry.name.endsWith(".jsonl"))) {
    const path = join(parentPath, name);
    const { line = "", fields } = (await headerOf(path).catch(() => undefined)) ?? {};
    if (typeof fields?.cwd !== "string" || moved(fields.cwd) === fields.cwd) continue;
    const header = Buffer.from(JSON.stringify({ ...fields, cwd: moved(fields.cwd) }));
    const rest = (await readFile(path)).subarray(Buffer.byteLength(line));
    await writeFile(`${path}.new`, [header, rest], { mode: 0o600, flush: true });
    await rename(`${path}.new`, path);
    yield { path, grownBy: header.length - Buffer.byteLength(line) };
  }
}
