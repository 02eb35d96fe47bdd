import type { Position } from "../../machines/chart.ts";
import type { CliDoor, Role, ToolDoor } from "./command.ts";

export interface Field {
  name: string;
  type: "string" | "number" | "boolean" | "list";
  required: boolean;
  help: string;
  choices: string[];
}

export interface ManifestCommand {
  name: string;
  help: string;
  callers: readonly Role[];
  streams: boolean;
  waits: boolean;
  cli: (CliDoor & { fields: Field[] }) | null;
  tool: (ToolDoor & { positions: readonly Position[]; parameters: object }) | null;
}

/** The command table as plain data, so that a door starts without loading a schema library. */
export interface Manifest {
  version: string;
  commands: ManifestCommand[];
  /** A pi has this from its first request on, before the server has answered. */
  memberPrompt: string;
}

/** The build puts it in place of this name. */
declare const BUILT_MANIFEST: string;

export const manifest: Manifest = JSON.parse(BUILT_MANIFEST);
