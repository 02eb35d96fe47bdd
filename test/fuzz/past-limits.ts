/** Gives each decoder its inputs past a limit, and prints how each ended. Run it under a memory cap. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decoders } from "./decoders.ts";

const folder = mkdtempSync(join(tmpdir(), "sb-"));
try {
  for (const [decoder, { read, past = {} }] of Object.entries(decoders(folder))) {
    for (const [what, prepare] of Object.entries(past)) {
      const [input, start] = [prepare(), performance.now()];
      const { name = "taken", message } = await (async () => void (await read(input)))().then(
        () => ({}),
        (error) => error,
      );
      const [ms, peakMb] = [performance.now() - start, process.resourceUsage().maxRSS / 1024];
      console.log(JSON.stringify({ what: `${decoder}: ${what}`, name, ms, peakMb, message: message?.slice(0, 200) }));
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
