import * as z from "zod";
import type { Position } from "../../machines/chart.ts";
import { sessionPrompts } from "../../machines/session/prompts.ts";
import packageJson from "../../package.json" with { type: "json" };
import type { AgentManifest } from "../protocol/agent-manifest.ts";
import type { Command } from "../protocol/command.ts";
import { commands } from "../protocol/commands/index.ts";
import type { Field, Manifest, ManifestCommand } from "../protocol/manifest.ts";

type Schema = z.core.JSONSchema.JSONSchema;

const fieldTypes: Readonly<Record<string, Field["type"]>> = {
  boolean: "boolean",
  integer: "number",
  number: "number",
  array: "list",
};

function fieldsOf({ properties = {}, required = [] }: Schema): Field[] {
  return Object.entries(properties as Record<string, Schema>).map(([name, property]) => ({
    name,
    type: fieldTypes[String(property.type)] ?? "string",
    required: required.includes(name),
    help: [property.description, property.default !== undefined && `(${property.default})`].filter(Boolean).join(" "),
    choices: property.enum?.map(String) ?? [],
  }));
}

/** Only shapes and words: bounds would cost tokens in every prompt, and the server checks them. */
function forModel(
  { type, description, enum: choices, anyOf, items, properties, required }: Schema,
  hidden: readonly string[] = [],
): Schema {
  const shown = Object.entries((properties ?? {}) as Record<string, Schema>).filter(([name]) => !hidden.includes(name));
  const needed = required?.filter((name) => !hidden.includes(name));
  return {
    type,
    description,
    enum: choices,
    anyOf: anyOf?.flatMap((choice) => choice.anyOf ?? choice).map((choice) => forModel(choice as Schema)),
    items: items && forModel(items as Schema),
    properties: properties && Object.fromEntries(shown.map(([name, property]) => [name, forModel(property)])),
    required: needed?.length ? needed : undefined,
  } as Schema;
}

function entryOf(name: string, { help, callers, input, stream, waits = false, cli, tool }: Command): ManifestCommand {
  const schema = cli || tool ? z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) : {};
  const positions = callers.filter((role): role is Position => role !== "boss" && role !== "outsider");
  return {
    name,
    help,
    callers,
    streams: stream !== undefined,
    waits,
    cli: cli ? { ...cli, fields: fieldsOf(schema) } : null,
    tool: tool ? { positions, ...tool, parameters: forModel(schema, tool.hidden) } : null,
  };
}

export function makeManifest(): Manifest {
  return {
    version: packageJson.version,
    commands: Object.entries(commands).map(([name, command]) => entryOf(name, command)),
    memberPrompt: sessionPrompts.member,
  };
}

export const forAgents = ({ commands, ...rest }: Manifest): AgentManifest => ({
  ...rest,
  commands: commands.flatMap(({ name, waits, tool }) => (waits || tool ? { name, waits, tool } : [])),
});
