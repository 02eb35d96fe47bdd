import type { Description } from "./chart.ts";

/** For an actor that has little to show, such as one that is no position. What is left out is null. */
export const described = (about: Pick<Description, "name"> & Partial<Description>): Description => ({
  position: null,
  kind: null,
  workspace: null,
  tab: null,
  parent: null,
  task: null,
  process: null,
  transcript: null,
  attention: null,
  ...about,
});

/** For a chart that refuses nothing. */
export const explainNothing = (code: string): string => code;

export const dismissal = [{ label: "Dismiss", event: "dismiss" }];
