import type { Field, ManifestCommand } from "./manifest.ts";

export type CliCommand = ManifestCommand & { cli: NonNullable<ManifestCommand["cli"]> };
export type Flag = Field & { flag: string };

export const isCliCommand = (command: ManifestCommand): command is CliCommand => command.cli !== null;

/** A positional slot's field name. */
export const bare = (slot: string): string => slot.replace("...", "");

export const flagsOf = ({ cli }: CliCommand): Flag[] =>
  cli.fields
    .filter((field) => !cli.positional?.map(bare).includes(field.name))
    .map((field) => ({ ...field, flag: field.name.replaceAll(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`) }));

export function flagOf({ cli }: CliCommand, { name, flag, type, choices }: Flag): string {
  const short = cli.short?.[name];
  return `${short ? `-${short}, ` : ""}--${flag}${type === "boolean" ? "" : ` <${choices.join("|") || type}>`}`;
}

export function usageOf({ cli }: CliCommand): string {
  const slots = (cli.positional ?? []).map((slot) =>
    cli.fields.find((field) => field.name === bare(slot))?.required ? `<${slot}>` : `[${slot}]`,
  );
  return [cli.words, ...slots].join(" ");
}
