import type { Manifest, ManifestCommand } from "./manifest.ts";

/** The part of the manifest that a pi needs from its start: the commands that are tools, and those that wait. */
export interface AgentManifest extends Omit<Manifest, "commands"> {
  commands: Pick<ManifestCommand, "name" | "waits" | "tool">[];
}

/** The build puts it in place of this name. */
declare const BUILT_AGENT_MANIFEST: string;

export const agentManifest: AgentManifest = JSON.parse(BUILT_AGENT_MANIFEST);
