import type { BuildOptions } from "esbuild";

/** Bundles `web/` into the folder that the page listener serves. */
export async function buildPage(_shared: BuildOptions, _folder: string): Promise<void> {}
