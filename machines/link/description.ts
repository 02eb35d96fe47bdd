import type { Description } from "../chart.ts";

/** The link's charts are no positions, and have no process. */
export function describeAs(about: Pick<Description, "name" | "attention"> & Partial<Description>): Description {
  const nowhere = { kind: null, workspace: null, tab: null, parent: null, task: null };
  return { position: null, process: null, transcript: null, ...nowhere, ...about };
}

export const dismissal = [{ label: "Dismiss", event: "dismiss" }];
