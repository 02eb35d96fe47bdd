import { writeFileSync } from "node:fs";
import * as z from "zod";
import { manifest } from "../protocol/manifest.ts";
import { isNewer, newestFile, versionAt } from "../protocol/newest-package.ts";
import type { Paths } from "../protocol/paths.ts";
import type { Lifecycle } from "./lifecycle.ts";

const fromPackage = z.object({ package: z.object({ version: z.string(), dist: z.string() }) });

/** Whether this hello comes from a newer package. If so the server hands over, and the caller connects again. */
export function yieldsTo(hello: unknown, paths: Paths, lifecycle: Lifecycle): boolean {
  const caller = fromPackage.safeParse(hello).data?.package;
  if (!caller || caller.version === manifest.version || !isNewer(versionAt(caller.dist), manifest.version))
    return false;
  writeFileSync(newestFile(paths), caller.dist, { mode: 0o600 });
  lifecycle.restart();
  return true;
}
