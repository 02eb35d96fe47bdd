import { spawn } from "node:child_process";
import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";

test("sb logs shows the last whole lines, and follows the file across a rotation", async () => {
  const net = await startNet({ up: false });
  const file = net.write(join(net.paths.logs, "server.log"), "one\ntwo\nthree\nfou");
  const sb = spawn(process.execPath, [join(dist, "sb.cjs"), "logs", "--lines", "2", "--follow"], { env: net.env });
  net.onClose(() => sb.kill());
  let shown = "";
  sb.stdout.on("data", (text) => {
    shown += text;
  });
  await expect.poll(() => shown, { timeout: 20_000 }).toBe("two\nthree\n");
  appendFileSync(file, "r\n");
  await expect.poll(() => shown, { timeout: 20_000 }).toBe("two\nthree\nfour\n");
  sb.kill("SIGSTOP");
  appendFileSync(file, "five\n");
  renameSync(file, `${file}.1`);
  net.write(file, "six\n");
  sb.kill("SIGCONT");
  await expect.poll(() => shown, { timeout: 20_000 }).toBe("two\nthree\nfour\nfive\nsix\n");
});
