import * as z from "zod";
import type { Envelope, Message, MessageState } from "../../../machines/message.ts";
import { type CommandTable, returns, sessions } from "../command.ts";
import { noInput, textField, whoField } from "../fields.ts";

export const mailCommands = {
  send: {
    help: "Send an agent a message. It wakes an idle agent, and reaches a busy one after its current tool",
    input: z.strictObject({
      to: whoField,
      message: textField,
      followUp: z.boolean().optional().describe("Wait until a busy agent has given its answer"),
    }),
    callers: ["boss", ...sessions, "subagent"],
    output: returns<{ id: string; state: MessageState }>(),
    cli: { words: "send", positional: ["to", "message..."] },
    tool: {
      name: "boss_send",
      description: "Message an agent by name. Wakes it.",
      positions: sessions,
      hidden: ["followUp"],
    },
  },
  broadcast: {
    help: "Tell many agents, without waking them",
    input: z.strictObject({ message: textField, scope: z.enum(["tab", "workspace", "towers", "all"]).optional() }),
    callers: ["boss", ...sessions, "tower"],
    output: returns<{ reached: string[]; full: string[] }>(),
    cli: { words: "broadcast", positional: ["message..."] },
    tool: { name: "boss_broadcast", description: "Notify many agents (default: workspace). Wakes none." },
  },
  messages: {
    help: "List the latest messages: who sent each to whom, and whether it arrived",
    input: z.strictObject({ limit: z.int().min(1).max(5000).default(50).describe("How many") }),
    callers: ["boss"],
    output: returns<Envelope[]>(),
    repeatable: true,
    cli: { words: "messages", short: { limit: "n" } },
  },
  "messages.queued": {
    help: "Print the first 50 messages that wait for an agent",
    input: z.strictObject({ who: whoField }),
    callers: ["boss"],
    output: returns<Message[]>(),
    repeatable: true,
    cli: { words: "messages queued", positional: ["who"] },
  },
  "messages.watch": {
    help: "Stream the latest 200 envelopes, then each one as it is queued and as it is settled",
    input: noInput,
    callers: ["boss"],
    output: returns<null>(),
    stream: returns<Envelope[]>(),
    repeatable: true,
    waits: true,
  },
} satisfies CommandTable;
