import { fstatSync, ftruncateSync } from "node:fs";
import { delimiter } from "node:path";
import type { Membership } from "./membership.ts";
import { processFacts } from "./process-facts.ts";

const errorFileBytes = 1024 * 1024;

/** pi's shell takes its environment from the process. */
export function putSbOnPath({ paths }: Membership): void {
  const folders = (process.env.PATH ?? "").split(delimiter).filter((folder) => folder !== paths.bin);
  process.env.PATH = [paths.bin, ...folders].join(delimiter);
}

/** A headless pi writes its errors to a file and outlives the server, so it keeps that file small itself. */
export function capErrorFile(membership: Membership): void {
  if (!processFacts.launch) return;
  const cap = (): void => {
    const file = fstatSync(process.stderr.fd);
    if (file.isFile() && file.size > errorFileBytes) ftruncateSync(process.stderr.fd);
  };
  // Unheard, a write that finds the disk full would end pi, whoever made it.
  const ignore = (): void => {};
  process.stderr.on("error", ignore);
  membership.untilEnd(membership.pi.on("turn_start", cap), () => process.stderr.off("error", ignore));
}
