import * as z from "zod";
import { itemKinds } from "../../machines/queue/item.ts";

export const queueSettings = {
  queue: z
    .strictObject({
      skipMinutes: z.number().positive().max(10_080).default(10).describe("How long skip hides an item"),
      desktop: z.boolean().default(true).describe("Show a desktop notification for a blocking item"),
      bell: z.boolean().default(true).describe("Ring the bell in sb queue for a blocking item"),
      command: z
        .string()
        .min(1)
        .optional()
        .describe("A shell command to run for each item, which is in its environment"),
      commandKinds: z
        .array(z.enum(itemKinds))
        .default(["permission", "plan", "question", "failed"])
        .describe("The kinds that queue.command runs for"),
    })
    .prefault({}),
};
