import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, openSync } from "node:fs";
import { join } from "node:path";
import type { ProcessId } from "../../../machines/chart.ts";
import { shellQuote } from "../../protocol/shell-quote.ts";
import type { Platform } from "./port.ts";

export const shellShim = (argv: readonly string[]): string =>
  `#!/bin/sh\nexec ${argv.map(shellQuote).join(" ")} "$@"\n`;

/** What Linux and macOS share. */
export function posix(own: Pick<Platform, "factsOf" | "list" | "pathsInUse" | "stayAwake">): Platform {
  return {
    ...own,
    gaps: [],
    isAlive({ pid, start }: ProcessId) {
      try {
        return own.factsOf(pid)?.start === start;
      } catch {
        // Out of descriptors, say. Not knowing is no death.
        return true;
      }
    },
    holdingInput(argv, folder) {
      // A FIFO that the program holds for writing too never ends.
      const fifo = join(folder, "stdin.fifo");
      if (!existsSync(fifo)) execFileSync("mkfifo", ["-m", "600", fifo]);
      return { argv, stdin: openSync(fifo, "r+") };
    },
    makePrivate: (folder) => chmodSync(folder, 0o700),
    shims: (name, argv) => ({ [name]: shellShim(argv) }),
  };
}
