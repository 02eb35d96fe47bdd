import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { statePaths } from "../../src/protocol/paths.ts";
import { StandingLine } from "../../src/protocol/standing-line.ts";

test("a pi of lowered priority leaves the server's start to others, until nobody has done it", async () => {
  // No server is in this folder, so an attempt to start one shows as a failure.
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const codes = [];
  const line = new StandingLine(folder, statePaths({ PI_CODING_AGENT_DIR: folder }), {
    startsLast: true,
    onDown({ code }) {
      codes.push(code);
      if (code !== "no-server") line.close();
    },
  });

  await line.keepUp();
  expect(codes).toEqual([...Array(4).fill("no-server"), "start-failed"]);
});
