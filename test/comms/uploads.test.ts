import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { chunkBytes, uploadBytes } from "../../src/protocol/upload-limits.ts";
import { startNet } from "../support/net.ts";

test("20 MB arrive whole through the smallest frames, also with a chunk sent twice; more, or a gap, is refused", async () => {
  const net = await startNet({ config: { limits: { frameBytes: 256 * 1024 } } });
  const content = randomBytes(uploadBytes);
  const file = { id: "abcd1234", name: "../my $(shot).png", size: content.length };
  const put = (offset, other = {}) =>
    net.boss.request("upload.put", { ...file, offset, bytes: content.subarray(offset, offset + chunkBytes), ...other });

  await expect(put(0, { size: uploadBytes + 1 })).rejects.toThrow("at most 20 MB");
  await expect(put(0, { size: 10 })).rejects.toThrow("beyond the size");
  await expect(put(chunkBytes)).rejects.toThrow("only 0 bytes have arrived");
  expect(await put(0)).toEqual({ path: null });
  let last = null;
  for (let offset = 0; offset < content.length; offset += chunkBytes) last = await put(offset);

  expect(last.path).toBe(join(net.paths.state, "uploads", "abcd1234-my_shot_.png"));
  expect(readFileSync(last.path).equals(content)).toBe(true);
  expect(statSync(last.path).mode & 0o777).toBe(0o600);
  expect(await put(0)).toEqual(last);
});
