import { realpathSync } from "node:fs";
import type { CustomMessageEntry } from "@earendil-works/pi-coding-agent";
import type { Profile, Pushes } from "../src/protocol/agent-types.ts";
import { launchVariable, tokenVariable } from "../src/protocol/environment.ts";

/** What belongs to the pi process, and so outlives its sessions and a reload of this module. */
interface ProcessFacts {
  /** The copy of the extension that acts, if pi has loaded two. */
  owner: string;
  launch: string | undefined;
  inheritedToken: string;
  /** How to start this pi again. Undefined where pi is embedded in another program. */
  command: string[] | undefined;
  /** The latest profile, so that the tools do not flicker between sessions. */
  profile?: Profile;
  /** The latest hold, since the next session's first request would not wait to hear of it. */
  hold?: Pushes["hold"];
  /** What the model had not read when its session was left for a new one or a fork. */
  unread?: CustomMessageEntry[];
}

function piCommand(): string[] | undefined {
  if (process.env.PI_CODING_AGENT !== "true") return undefined;
  try {
    return [process.execPath, realpathSync(process.argv[1] ?? "")];
  } catch {
    // A compiled pi has no script on disk.
    return [process.execPath];
  }
}

function gather(): ProcessFacts {
  const launch = process.env[launchVariable];
  // A pi that this one starts from its shell must not pass for it.
  delete process.env[launchVariable];
  return { owner: import.meta.url, launch, inheritedToken: process.env[tokenVariable] ?? "", command: piCommand() };
}

const slot = Symbol.for("straw-boss.process");
const shared = globalThis as { [slot]?: ProcessFacts };
shared[slot] ??= gather();

export const processFacts: ProcessFacts = shared[slot];
