import type { Description } from "../chart.ts";

/** The fleet's actors are no positions: they stand for a resource, or for trouble. */
export const described = (about: Pick<Description, "name" | "task"> & Partial<Description>): Description => ({
  position: null,
  kind: null,
  workspace: null,
  tab: null,
  parent: null,
  process: null,
  transcript: null,
  attention: null,
  ...about,
});

/** For a chart that refuses nothing. */
export const explainNothing = (code: string): string => code;
