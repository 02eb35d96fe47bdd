import * as z from "zod";

const port = z.int().min(1).max(65535).optional();

export const pageSettings = {
  page: z
    .strictObject({
      port: port.describe("The page's loopback port; by default a free one, then kept"),
      phonePort: port.describe("The loopback port for a phone's HTTPS tunnel; by default a free one, then kept"),
    })
    .prefault({}),
};

export type PageSettings = z.output<typeof pageSettings.page>;
