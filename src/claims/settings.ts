import * as z from "zod";

const minutes = (usual: number): z.ZodDefault<z.ZodNumber> => z.number().positive().max(20_160).default(usual);

export const claimsSettings = {
  board: z
    .strictObject({
      staleMinutes: minutes(120).describe("A line that has not changed for this long is marked stale"),
      keepStaleMinutes: minutes(1440).describe("How long a stale line stays on the board"),
      keepEndedMinutes: minutes(30).describe("How long the line of an ended main stays"),
    })
    .prefault({}),
};
