import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

/** The session file as another process can find it. pi keeps a relative `--session-dir` as it was given. */
export function transcriptOf({ sessionManager }: ExtensionContext): string | null {
  const file = sessionManager.getSessionFile();
  return file ? resolve(file) : null;
}
