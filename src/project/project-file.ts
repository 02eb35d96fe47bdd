import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Project } from "../../machines/train/project.ts";
import { projectFileName } from "../../machines/train/project.ts";
import { textField } from "../protocol/fields.ts";
import { checkSmallFile, parseSettings, unfitFile } from "./small-file.ts";

const fileKilobytes = 64;
const command = textField.max(4000);
const list = z.array(z.string().trim().min(1)).max(200).default([]);
const gitName = z.string().regex(/^[^\s-]\S*$/, "must be a name that git takes");

const schema = z.strictObject({
  base: gitName.optional(),
  check: command.optional(),
  setup: command.optional(),
  caches: list,
  lockFiles: list,
  copy: list,
  heavy: list,
  slots: z.int().min(1).max(16).default(1),
  timeoutMinutes: z.number().positive().max(1440).default(60),
  retries: z.int().min(0).max(5).default(0),
  maxCars: z.int().min(1).max(100).default(32),
  departAfterSeconds: z.number().min(0).max(86_400).default(10),
  squash: z.boolean().default(false),
  remote: z.union([gitName, z.literal(false)]).optional(),
  pullRequest: z.boolean().default(false),
  review: z.union([z.boolean(), textField.max(4000)]).default(false),
  deploy: z
    .strictObject({
      run: command,
      verify: command.optional(),
      rollback: command.optional(),
      approve: z.boolean().default(true),
    })
    .optional(),
});

/** `source` names the file in a refusal. */
export function parseProject(bytes: Uint8Array, source: string): Project {
  if (bytes.length > fileKilobytes * 1024) throw unfitFile(source, fileKilobytes);
  return parseSettings(schema, bytes, source);
}

/** Null where the checkout has none. */
export async function readProjectFile(checkout: string): Promise<Buffer | null> {
  const path = join(checkout, projectFileName);
  const file = await stat(path).catch(() => null);
  if (file) checkSmallFile(path, file, fileKilobytes);
  return file && readFile(path);
}

/** The project's settings as a checkout has them; the defaults where it has no file. */
export async function readProject(checkout: string): Promise<Project> {
  return parseProject((await readProjectFile(checkout)) ?? new Uint8Array(), join(checkout, projectFileName));
}
