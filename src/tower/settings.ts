import * as z from "zod";

const model = z.string().trim().min(1).optional();

export const towerSettings = {
  towerModel: model.describe("The model of towers' runs, as pi's --model takes it; by default pi's own"),
  headModel: model.describe("The head tower's model; by default towerModel"),
  towerPane: z.boolean().default(true).describe("In Herdr, open a tower's standing pane as a tab when the tower opens"),
  towerRuns: z
    .strictObject({
      max: z.int().min(1).default(4).describe("Runs at once on this computer; the boss's go first"),
      spare: z.boolean().default(true).describe("Keep one pi started, so that a tower wakes at once"),
      everyMilestone: z.boolean().default(false).describe("Wake a tower for every milestone"),
      turns: z.int().min(2).default(40).describe("Model turns after which a run is ended"),
      minutes: z.int().min(1).default(15).describe("Waking minutes after which a run is ended"),
      keep: z.int().min(1).default(1000).describe("Ended runs whose session files are kept"),
    })
    .prefault({}),
};
