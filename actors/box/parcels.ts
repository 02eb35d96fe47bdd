import * as z from "zod";
import { unitOutcomes } from "../../machines/box/views.ts";
import { plainName } from "../../machines/hosts/plain-name.ts";
import { itemKinds, verdicts } from "../../machines/queue/item.ts";

/** In characters: with their overhead, any two of these fit one envelope. */
export const longestText = 128 * 1024;

export const longestMilestone = 1000;

export const unitIdField = z.string().regex(/^u-[0-9a-z]{10}$/);
export const commitField = z.string().regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/);
export const labelField = z.string().transform((label) => plainName(label, "unit"));
export const reasonField = z.string().max(1000).nullable();

const itemField = z.string().max(40);
const textField = z.string().max(longestText);

export const isPlainFolder = (folder: string): boolean =>
  folder === "." || folder.split("/").every((part) => /^(?!\.\.?$|\.git$)[^\\:\p{Cc}]+$/iu.test(part));

const folderField = z.string().max(1000).refine(isPlainFolder);

/** What boxes and their controllers send each other. Each is another computer's text, and is checked here. */
export const parcels = {
  order: z.object({
    order: z.object({
      id: unitIdField,
      label: labelField,
      repository: folderField,
      folder: folderField,
      base: commitField,
    }),
    request: textField,
  }),
  stop: z.object({ unit: unitIdField }),
  news: z.discriminatedUnion("type", [
    z.object({ type: z.enum(["queued", "started"]), unit: unitIdField }),
    z.object({ type: z.literal("milestone"), unit: unitIdField, text: textField }),
    z.object({
      type: z.literal("finished"),
      unit: unitIdField,
      outcome: z.enum(unitOutcomes),
      head: commitField.nullable(),
      reason: reasonField,
      text: textField,
    }),
  ]),
  item: z.object({
    item: itemField,
    unit: unitIdField.nullable(),
    name: labelField,
    kind: z.enum(itemKinds),
    request: z.object({
      text: textField,
      questions: z.array(z.object({ text: textField, options: z.array(textField), multiple: z.boolean() })),
      command: textField.nullable(),
      takes: z.array(z.enum(verdicts)),
    }),
  }),
  withdrawal: z.object({ item: itemField }),
  answer: z.object({
    item: itemField,
    given: z.object({
      answer: z.string().optional(),
      edit: z.string().optional(),
      reply: z.string().optional(),
      pick: z.array(z.array(z.string())).optional(),
    }),
  }),
};

export type Parcel<Kind extends keyof typeof parcels> = z.output<(typeof parcels)[Kind]>;

export const clipped = (text: string): string =>
  text.length > longestText ? `${text.slice(0, longestText - 10).toWellFormed()}\n[cut]` : text;
