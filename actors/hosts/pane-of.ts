import type { PaneRef } from "../../machines/hosts/pane.ts";
import type { Actor } from "../runtime/actor.ts";

/** The pane of a living agent. Every chart whose agent can sit in one keeps it as `context.pane`. */
export function paneOf({ about, context, ended }: Actor): PaneRef | null {
  return (about.position && !ended && (context as { pane?: PaneRef | null }).pane) || null;
}
