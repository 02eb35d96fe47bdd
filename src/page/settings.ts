import { z } from "zod";

export const pageSettings = {
  page: z
    .strictObject({
      port: z.int().min(1).max(65535).optional().describe("The page's loopback port; by default a free one, then kept"),
    })
    .prefault({}),
};
