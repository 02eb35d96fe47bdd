import * as z from "zod";
import type { AutoStatus } from "../../../machines/auto/chart.ts";
import type { Report } from "../../../machines/auto/report.ts";
import { type CommandTable, returns } from "../command.ts";
import { noInput } from "../fields.ts";

const moment = z.string().trim().min(1).max(40).optional();

export const autoCommands = {
  auto: {
    help: "Show whether auto mode is on",
    input: noInput,
    callers: ["boss"],
    output: returns<AutoStatus>(),
    repeatable: true,
    cli: { words: "auto" },
  },
  "auto.on": {
    help: "Let nothing wait on you: questions return at once, permissions are denied, the rest is parked",
    input: z.strictObject({ until: moment.describe("When it ends by itself: 8h, 07:30, or a date and time") }),
    callers: ["boss"],
    output: returns<AutoStatus>(),
    cli: { words: "auto on" },
  },
  "auto.off": {
    help: "End auto mode, put its open items back in the queue, and show the report",
    input: noInput,
    callers: ["boss"],
    output: returns<AutoStatus & { report: Report }>(),
    repeatable: true,
    cli: { words: "auto off" },
  },
  report: {
    help: "Show what landed, was dropped, parked, refused and decided, and what it cost",
    input: z.strictObject({
      since: moment.describe("8h, 22:00, or a date and time; by default since auto mode began, else a day"),
    }),
    callers: ["boss"],
    output: returns<Report>(),
    repeatable: true,
    cli: { words: "report" },
  },
} satisfies CommandTable;
