import * as z from "zod";
import type { UnitView } from "../../../machines/box/views.ts";
import { anyone, type CommandTable, returns } from "../command.ts";
import { nameField, noInput, textField, whoField } from "../fields.ts";

const path = z.string().min(1).max(4096);
const unit = whoField.describe("A unit's id or label");

export const boxCommands = {
  "link.dispatch": {
    help: "Send work to a box. It starts from a pushed commit, and comes back as a pushed branch",
    input: z.strictObject({
      request: textField,
      device: whoField.optional().describe("A box; by default the one with most room"),
      commit: whoField.optional().describe("A pushed commit or branch (HEAD)"),
      folder: z.string().min(1).max(1000).optional().describe("Where to start, from the repository's top"),
      label: nameField.optional(),
      repo: path.optional().describe("The repository (the current folder's)"),
    }),
    callers: ["boss", "tower"],
    output: returns<UnitView>(),
    waits: true,
    cli: { words: "link dispatch", positional: ["request..."] },
    tool: {
      name: "tower_dispatch",
      description: "Send work to a team's box. Its outcome and pushed branch wake you.",
      hidden: ["repo"],
      sequential: true,
    },
  },
  "link.units": {
    help: "List the units that this computer sent, runs or oversees; or show one with its report",
    input: z.strictObject({ unit: unit.optional() }),
    callers: ["boss"],
    output: returns<(UnitView & { report?: string })[]>(),
    repeatable: true,
    cli: { words: "link units", positional: ["unit"] },
  },
  "link.units.watch": {
    help: "Stream the units: now, and after each change",
    input: noInput,
    callers: ["boss"],
    output: returns<null>(),
    stream: returns<UnitView[]>(),
    repeatable: true,
    waits: true,
  },
  "link.stop": {
    help: "Stop a unit with its subagents. What it committed is pushed, and the rest stays on its box",
    input: z.strictObject({ unit }),
    callers: ["boss"],
    output: returns<UnitView>(),
    waits: true,
    cli: { words: "link stop", positional: ["unit"] },
  },
  "link.service": {
    help: "Print the systemd unit that makes this computer a box",
    input: z.strictObject({
      user: z.string().optional().describe("Whom it runs as (you; for root, straw-boss)"),
      policy: path.optional().describe("Its policy file (/etc/straw-boss/policy.json)"),
      keyFile: path.optional().describe("The file with the model's key (/etc/straw-boss/env)"),
    }),
    callers: anyone,
    output: returns<{ unit: string }>(),
    cli: { words: "link service", local: "only" },
  },
} satisfies CommandTable;
