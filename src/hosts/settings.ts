import * as z from "zod";

export const hostsSettings = {
  mainModel: z.string().min(1).optional().describe("The model of sessions that the net opens; by default pi's own"),
  openedMains: z
    .strictObject({
      perTower: z.int().min(0).default(2).describe("Mains that one tower may have open; integrators do not count"),
      perSender: z.int().min(0).default(1).describe("Of those, how many for one sender"),
    })
    .prefault({}),
  subagentPanes: z
    .strictObject({
      herdr: z.boolean().default(true).describe("In Herdr, subagents run in panes beside their launcher"),
      tmux: z.boolean().default(false).describe("In tmux, subagents run in panes beside their launcher"),
    })
    .prefault({}),
  sidebar: z.boolean().default(true).describe("Show roles and tasks in Herdr's agent list and as tmux pane options"),
  orphanWaitMinutes: z
    .number()
    .min(0)
    .max(20_000)
    .default(10)
    .describe("How long a result waits for a launcher that has ended, before it goes to the tab's main or the tower"),
};
