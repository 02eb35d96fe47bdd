import * as z from "zod";
import { trustLevels } from "../../machines/link/trust.ts";

const level = z.enum(trustLevels);
/** Ids only: a teammate picks its own name. */
const byDevice = z.record(z.string().regex(/^([0-9a-f]{32}|default)$/), level);

export const linkSettings = {
  link: z
    .strictObject({
      trust: z
        .union(
          [level, byDevice],
          `must be ${trustLevels.join(", ")}, or an object of these by whole device id and "default"`,
        )
        .default("reply")
        .describe(
          'How far teammates are trusted until sb link trust says otherwise: a level, or levels by device id and "default"',
        ),
      runsPerHour: z
        .int()
        .min(1)
        .max(1000)
        .default(20)
        .describe("Ally runs for each device; its further messages wait"),
      confirmSeconds: z
        .int()
        .min(1)
        .max(86_400)
        .default(300)
        .describe("How long an ally run's confirm waits before it denies"),
    })
    .prefault({}),
};
