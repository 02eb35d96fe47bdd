import { existsSync, readFileSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import * as z from "zod";
import { Refusal } from "../../machines/refusal.ts";
import { boxSettings } from "../box/settings.ts";
import { claimsSettings } from "../claims/settings.ts";
import { fleetSettings } from "../fleet/settings.ts";
import { hostsSettings } from "../hosts/settings.ts";
import { linkSettings } from "../link/settings.ts";
import { pageSettings } from "../page/settings.ts";
import { checkSmallFile } from "../project/small-file.ts";
import { isDanglingLink } from "../protocol/dangling-link.ts";
import { describeIssues } from "../protocol/fields.ts";
import { expandHome } from "../protocol/paths.ts";
import { readJsonc } from "../protocol/read-jsonc.ts";
import { queueSettings } from "../queue/settings.ts";
import { retentionSettings } from "../retention/settings.ts";
import { towerSettings } from "../tower/settings.ts";

const configKilobytes = 256;
const limit = (usual: number, least = 1): z.ZodDefault<z.ZodInt> => z.int().min(least).default(usual);

export const configSchema = z.strictObject({
  planFirst: z.boolean().default(true).describe("Refuse a coordinator's workers until an open todo names a graph"),
  ignore: z
    .array(z.string().refine((folder) => isAbsolute(expandHome(folder)), "must be an absolute path, or start with ~/"))
    .default([])
    .describe("Folders whose sessions stay out of the net"),
  limits: z
    .strictObject({
      frameBytes: limit(4 * 1024 * 1024, 256 * 1024).describe("The largest request"),
      messageBytes: limit(256 * 1024).describe("The largest message or task"),
      inbox: limit(1000).describe("Queued messages per receiver; more are refused"),
      requestsPerSecond: limit(200).describe("Requests per agent"),
      children: limit(8).describe("Running subagents per launcher; more wait"),
      journalRows: limit(2_000_000, 100).describe("Rows that the journal keeps"),
      historyRows: limit(200_000, 100).describe("The most records that any other history keeps; most keep fewer"),
    })
    .prefault({}),
  ...retentionSettings,
  ...pageSettings,
  ...hostsSettings,
  ...towerSettings,
  ...claimsSettings,
  ...queueSettings,
  ...linkSettings,
  ...boxSettings,
  ...fleetSettings,
});

export type Config = z.output<typeof configSchema>;

export function readConfig(path: string): Config {
  if (isDanglingLink(path)) throw new Refusal("bad-file", `${path} is a link to a file that does not exist.`);
  if (!existsSync(path)) return configSchema.parse({});
  checkSmallFile(path, statSync(path), configKilobytes);
  const parsed = configSchema.safeParse(readJsonc(readFileSync(path), path));
  if (parsed.success) return parsed.data;
  // The manual writes keys with dots, so people do too.
  const hasDot = parsed.error.issues.some((issue) => "keys" in issue && issue.keys.some((key) => key.includes(".")));
  const hint = hasDot ? '. A dot stands for nesting, as in {"queue": {"desktop": false}}.' : "";
  throw new Refusal("bad-file", `${path}: ${describeIssues(parsed.error)}${hint}`);
}
