import { readFileSync, watch } from "node:fs";
import { join } from "node:path";
import { claudeFolder } from "./config-folder.ts";

/** Between two dialogs the status is `busy` for a moment. */
const steadyMs = 150;
const lastLookMs = 400;

function statusIn(file: string): unknown {
  try {
    return (JSON.parse(readFileSync(file, "utf8")) as { status?: unknown }).status;
  } catch {
    return undefined;
  }
}

/**
 * Claude Code does not tell a waiting hook that its dialog was allowed in the terminal, and a denial there looks
 * like a timeout. Its status file shows both. That file is not documented, so without it this never resolves with
 * true, and the item goes with the next hook instead. Resolves with false soon after the hook is told to end.
 */
export function dialogClosed(): Promise<boolean> {
  const folder = join(claudeFolder(), "sessions");
  const file = join(folder, `${process.env.CLAUDE_PID}.json`);
  return new Promise((resolve) => {
    let wasShown = false;
    let steady: NodeJS.Timeout | undefined;
    const look = (): void => {
      const status = statusIn(file);
      if (status === "waiting") {
        wasShown = true;
        clearTimeout(steady);
        steady = undefined;
      } else if (status !== undefined && wasShown) steady ??= setTimeout(resolve, steadyMs, true);
    };
    process.once("SIGTERM", () => setTimeout(resolve, wasShown ? lastLookMs : 0, false));
    try {
      watch(folder, look).on("error", () => {});
    } catch {
      return;
    }
    look();
  });
}
