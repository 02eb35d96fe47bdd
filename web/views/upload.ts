import { Refusal } from "../../machines/refusal.ts";
import { chunkBytes, uploadBytes } from "../../src/protocol/upload-limits.ts";
import { run } from "../net/commands.ts";

/** Stores a file on the server's computer. */
export async function upload(file: File): Promise<{ path: string }> {
  const { name, size } = file;
  if (size > uploadBytes) throw new Refusal("too-large", `${name} is over 20 MB, the most that an upload holds.`);
  const id = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36).padStart(7, "0")).join("");
  for (let offset = 0; ; offset += chunkBytes) {
    const bytes = new Uint8Array(await file.slice(offset, offset + chunkBytes).arrayBuffer());
    const { path } = await run("upload.put", { id, name, size, offset, bytes });
    if (path) return { path };
  }
}
