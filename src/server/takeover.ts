import { writeFileSync } from "node:fs";
import * as z from "zod";
import { manifest } from "../protocol/manifest.ts";
import { isNewer, newestFile, versionAt } from "../protocol/newest-package.ts";
import type { Paths } from "../protocol/paths.ts";
import type { Lifecycle } from "./lifecycle.ts";

const fromPackage = z.object({ package: z.object({ version: z.string(), dist: z.string() }) });

/** A newer package does, and so does an equal one once the server's own is gone: no pi could load its extension. */
function succeeds({ version, dist }: { version: string; dist: string }, own: string): boolean {
  if (version !== manifest.version) return isNewer(versionAt(dist), manifest.version);
  return dist !== own && versionAt(own) === "" && versionAt(dist) === version;
}

/** Whether this hello's package takes over. If so the server hands over, and the caller connects again. */
export function yieldsTo(
  hello: unknown,
  { paths, dist }: { paths: Paths; dist: string },
  lifecycle: Lifecycle,
): boolean {
  const caller = fromPackage.safeParse(hello).data?.package;
  if (!caller || !succeeds(caller, dist)) return false;
  writeFileSync(newestFile(paths), caller.dist, { mode: 0o600 });
  lifecycle.restart();
  return true;
}
