import { hash } from "node:crypto";
import * as z from "zod";
import type { Core, Subject } from "../../actors/core.ts";
import { Asks } from "../../actors/queue/asks.ts";
import type { Item, Items } from "../../actors/queue/items.ts";
import {
  type Decision,
  decisionOf,
  planTool,
  questionTool,
  requestOfCall,
  type ToolCall,
} from "../../machines/claude/tool-request.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import type { ItemKind, Request } from "../../machines/queue/item.ts";
import { sessionChart } from "../../machines/session/chart.ts";
import type { HookPayload } from "../protocol/commands/claude.ts";

const topic = "claude";
/** A hook gives up on a lost server after ten seconds, and looks for it ten times a second. */
const hooksReturnMs = 3000;

const questionsField = z
  .array(
    z.object({
      question: z.string(),
      options: z.array(z.object({ label: z.string(), description: z.string().optional() })).default([]),
      multiSelect: z.boolean().optional(),
    }),
  )
  .min(1);

function callOf({ tool_name: tool, tool_input: input }: HookPayload): ToolCall {
  const questions = tool === questionTool ? (questionsField.safeParse(input?.questions).data ?? null) : null;
  return { tool: tool ?? "a tool", input: input ?? {}, questions };
}

export const asksTheUser = ({ tool_name: tool }: HookPayload): boolean => tool === planTool || tool === questionTool;

const mainAsker = "main:";
const askerOf = ({ agent_id: agent }: HookPayload): string => (agent ? `${agent}:` : mainAsker);

/** A request has no id of its own, so its call stands for one. A plan or question comes back with its answer in it. */
function fingerprintOf(payload: HookPayload): string {
  const call = JSON.stringify([payload.tool_name, asksTheUser(payload) || payload.tool_input]);
  return `${askerOf(payload)}${hash("sha256", call).slice(0, 16)}:`;
}

const shownOf = ({ text, questions }: Request): string => JSON.stringify([text, questions]);
const ticketOf = ({ context: { key, actor } }: Item): string => key.slice(`${actor}/`.length);
const subagentNote = "\n\nA subagent asks. Its pane may show no dialog for this.";
const isInPane = ({ active }: Item): boolean => active.has("open.asker.inPane");

/** Claude Code asks a background subagent's hooks first, and shows a dialog only if none of them decides. */
export const isOfSubagent = (item: Item): boolean =>
  item.context.topic === topic && !ticketOf(item).startsWith(mainAsker);

/** Claude Code's permissions, plans and questions. While a session has one, it is waiting. */
export class ClaudeRequests implements Subject {
  readonly #items: Items;
  readonly #asks: Asks;

  constructor(core: Core, items: Items) {
    const { runtime } = core;
    this.#items = items;
    this.#asks = new Asks(core, items, topic, "askerLeft");
    runtime.onStep(itemChart, ({ actor: item }) => {
      const { context } = item;
      const session = context.topic === topic && runtime.actors.of(sessionChart, context.actor);
      if (!session) return;
      const dialog = this.dialogOf(session.id);
      if (session.active.has("activity.present.waiting") === (dialog !== null)) return;
      const isInBackground = session.context.children > 0 && isOfSubagent(item);
      runtime.tell(sessionChart, session.id, { type: "report", activity: isInBackground ? "idle" : "working", dialog });
    });
  }

  start(): void {
    this.#asks.expectCallers(hooksReturnMs);
  }

  /** Null leaves the decision to Claude Code's own dialog. */
  async ask(actor: string, payload: HookPayload, own: string, signal: AbortSignal): Promise<Decision | null> {
    const call = callOf(payload);
    const request = requestOfCall(call);
    if (payload.agent_id) request.text += subagentNote;
    // One allow must never grant two calls, so a permission shares only an item that no hook waits on.
    const same = this.#matching(actor, fingerprintOf(payload)).find(
      (item) => (asksTheUser(payload) || isInPane(item)) && shownOf(this.#items.request(item.id)) === shownOf(request),
    );
    const ticket = same ? ticketOf(same) : fingerprintOf(payload) + own;
    const outcome = await this.#asks.ask({ ...request, actor, ticket }, signal);
    return outcome && decisionOf(call, outcome);
  }

  /** For a dialog that no hook can answer, or whose hook ran while the server was down. */
  pointToPane(actor: string, payload: HookPayload, kind: ItemKind, own: string): void {
    if (this.#asks.blocking(actor).length > 0) return;
    const ask = {
      actor,
      ticket: askerOf(payload) + own,
      kind,
      text: payload.message ?? "It shows a dialog.",
      takes: [],
    };
    void this.#asks.ask(ask, AbortSignal.abort());
  }

  answeredInPane(actor: string, payload: HookPayload, own: string): void {
    const matching = this.#matching(actor, fingerprintOf(payload));
    const item = matching.find((candidate) => ticketOf(candidate).endsWith(own));
    this.#close(item ? [item] : matching.slice(0, 1));
  }

  /** The call has run, so its request was answered, and so was any dialog of the same agent that no hook waits on. */
  toolRan(actor: string, payload: HookPayload): void {
    this.#close(this.#matching(actor, fingerprintOf(payload)).slice(0, 1));
    this.#close(this.#matching(actor, askerOf(payload)).filter(isInPane));
  }

  /** A subagent in the background may still wait. */
  turnEnded(actor: string, payload: HookPayload): void {
    this.#close(this.#matching(actor, askerOf(payload)));
  }

  dialogOf(actor: string): string | null {
    return this.#asks.blocking(actor)[0]?.context.kind ?? null;
  }

  #matching(actor: string, prefix: string): Item[] {
    return this.#asks.blocking(actor).filter((item) => ticketOf(item).startsWith(prefix));
  }

  #close(items: readonly Item[]): void {
    for (const { id } of items) this.#items.send(id, { type: "answeredInPane" });
  }
}
