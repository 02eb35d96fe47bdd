import * as z from "zod";

export const retentionSettings = {
  keepDays: z
    .number()
    .min(0.00001)
    .max(3650)
    .nullable()
    .default(30)
    .describe("Days of use after which ended agents, their unread mail and uploads are removed; null keeps all"),
};
