import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type AgentManifest, agentManifest } from "../src/protocol/agent-manifest.ts";
import { reasonOf } from "../src/protocol/refusal.ts";
import { launcherFactsOf } from "./launcher-facts.ts";
import type { Membership } from "./membership.ts";

type Command = AgentManifest["commands"][number];
type ToolCommand = Command & { tool: NonNullable<Command["tool"]> };

const toolCommands = agentManifest.commands.filter((command): command is ToolCommand => command.tool !== null);

function definitionOf({ name, tool }: ToolCommand, membership: Membership): ToolDefinition {
  return {
    name: tool.name,
    label: tool.name,
    description: tool.description,
    parameters: tool.parameters as ToolDefinition["parameters"],
    ...(tool.sequential && { executionMode: "sequential" }),
    async execute(_id, args, signal, _onUpdate, context) {
      const given = Object.entries(args as object).filter(([key]) => !tool.hidden?.includes(key));
      const input = {
        ...Object.fromEntries(given),
        ...(tool.hidden?.includes("launcher") && { launcher: launcherFactsOf(context) }),
      };
      try {
        const { result, text } = await (membership.toolRunners.get(name)?.(input, signal) ??
          membership.call(name, input, { signal, text: true }));
        return { content: [{ type: "text", text: text || "Done." }], details: result, terminate: tool.ends ?? false };
      } catch (error) {
        throw new Error(`sb: ${reasonOf(error)}`);
      }
    },
  };
}

/** Gives the model the tools and the prompt of its position, and no others. */
export function offerTools(membership: Membership): void {
  const { pi } = membership;
  // Two packages that register one name at load stop pi. Now it is plain which names are taken, and theirs serve.
  const foreign = new Set(pi.getAllTools().map(({ name }) => name));
  const own = new Set<string>();
  const usual = pi.getActiveTools();
  let offered: string[] = [];
  let wasRestricted = false;

  function apply(): void {
    const { position, allowedTools } = membership.profile;
    const commands = toolCommands.filter(
      ({ tool }) =>
        position && (tool.positions.includes(position) || allowedTools?.includes(tool.name)) && !foreign.has(tool.name),
    );
    offered = commands.map(({ tool }) => tool.name);
    for (const command of commands.filter(({ tool }) => !own.has(tool.name))) {
      own.add(command.tool.name);
      pi.registerTool(definitionOf(command, membership));
    }
    const active = pi.getActiveTools();
    const others = allowedTools ?? (wasRestricted ? usual : active.filter((name) => !own.has(name)));
    const wanted = [...new Set([...others, ...offered])];
    wasRestricted = allowedTools !== null;
    if (wanted.join() !== active.join()) pi.setActiveTools(wanted);
  }

  apply();
  membership.on("profile", apply);
  membership.untilEnd(
    pi.on("before_agent_start", ({ systemPromptOptions }) => {
      const { prompt } = membership.profile;
      if (prompt) systemPromptOptions.sections.straw_boss = prompt;
    }),
    // Other extensions and MCP servers can activate tools again, so the list is enforced as well.
    pi.on("tool_call", ({ toolName }) => {
      const { allowedTools } = membership.profile;
      if (!allowedTools || allowedTools.includes(toolName) || offered.includes(toolName)) return undefined;
      return {
        block: true,
        reason: `sb: ${toolName} is not for your role. Use: ${[...allowedTools, ...offered].join(", ")}.`,
      };
    }),
  );
}
