import { existsSync } from "node:fs";
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { reportOneShot, type WithServer } from "../../src/protocol/one-shot.ts";
import type { Paths } from "../../src/protocol/paths.ts";
import { transcriptOf } from "../transcript-of.ts";

/** A server that is hung is waited for once. */
const patienceMs = { usual: 10_000, afterSilence: 500 };
/** What the server reads of an entry, at any depth. No text goes along. */
const figures = "type timestamp message provider model usage input output cacheRead cacheWrite cost total".split(" ");

/** Its connections last until `over` aborts. */
function dialling(paths: Paths, over: AbortSignal): WithServer {
  return async (work, options) => {
    const { processHello } = await import("../../src/protocol/dial.ts");
    const { withServer } = await import("../../src/protocol/with-server.ts");
    return withServer({ paths, hello: processHello, signal: over }, work, options);
  };
}

/** A one-shot run stays out of the net. In an agent's shell it spends on that agent's account, and is held with it. */
export function accountToAgent(pi: ExtensionAPI, context: ExtensionContext, paths: Paths): void {
  const { sessionManager } = context;
  const [run, since, earlier] = [crypto.randomUUID(), Date.now(), sessionManager.getEntries().length];
  const isNew = !existsSync(transcriptOf(context) ?? "");
  const quitting = new AbortController();
  let skipped = 0;
  let wasTaken = true;
  let isWaiting = false;

  function unreported(): string[] {
    const lines = sessionManager
      .getEntries()
      .slice(earlier)
      .map((entry) => JSON.stringify(entry, figures));
    return lines.filter((line) => line.includes('"usage"')).slice(skipped);
  }

  async function report(signal?: AbortSignal): Promise<void> {
    const transcript = transcriptOf(context);
    const unsaved = { run, skipped, lines: transcript ? [] : unreported() };
    const over = new AbortController();
    wasTaken = await reportOneShot(
      dialling(paths, over.signal),
      { program: "pi", transcript, since, isNew, unsaved },
      {
        patienceMs: wasTaken ? patienceMs.usual : patienceMs.afterSilence,
        isBeforeRequest: signal !== undefined,
        signal,
      },
    );
    over.abort();
    if (wasTaken) skipped = unsaved.skipped + unsaved.lines.length;
  }

  pi.on("turn_start", async () => {
    isWaiting = true;
    await report(AbortSignal.any([quitting.signal, ...(context.signal ? [context.signal] : [])]));
    isWaiting = false;
  });
  pi.on("session_shutdown", () => {
    // As after SIGTERM. The turn that was held must not start now.
    if (isWaiting) context.abort();
    quitting.abort();
    return report();
  });
}
