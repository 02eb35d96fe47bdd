import type { Decision, ToolInput } from "../../machines/claude/tool-request.ts";
import type { Delivery } from "../../machines/message.ts";
import { reasonOf } from "../../machines/refusal.ts";
import type { HookPayload } from "../protocol/commands/claude.ts";
import { processHello } from "../protocol/dial.ts";
import { statePaths } from "../protocol/paths.ts";
import { StandingLine } from "../protocol/standing-line.ts";
import { stoppedByBoss } from "../protocol/start-server.ts";
import type { MemberOptions, UserMessage } from "./sdk-types.d.ts";

const farewellMs = 1000;
const hookMs = 2500;

/** The first member to connect stands for the process, so that `sb` in its shell acts as that member. */
let firstSession: string | undefined;

const userMessage = (content: string): UserMessage => ({
  type: "user",
  message: { role: "user", content },
  parent_tool_use_id: null,
});

/** One `query()` of the Agent SDK as a member of the net. It is connected only while something needs that. */
export class SdkMember {
  readonly #options: MemberOptions;
  readonly #sessionId = crypto.randomUUID();
  /** Pushed and not yet taken by the SDK. */
  readonly #mail = new Map<string, Delivery>();
  readonly #taken = new Set<string>();
  #news = Promise.withResolvers<void>();
  #line: StandingLine | undefined;
  #users = 0;
  #isClosed = false;

  constructor(options: MemberOptions) {
    this.#options = options;
  }

  async canUseTool(
    tool: string,
    input: ToolInput,
    options: { signal?: AbortSignal; agentID?: string } = {},
  ): Promise<Decision> {
    const own = { tool_name: tool, tool_input: input, agent_id: options.agentID };
    const request = {
      payload: { hook_event_name: "PermissionRequest", session_id: this.#sessionId, ...own },
      ticket: crypto.randomUUID(),
    };
    const line = this.#hold();
    const { client } = line;
    try {
      const { output } = await client.request("claude.event", request, { signal: options.signal });
      return (
        (output?.hookSpecificOutput?.decision as Decision) ?? { behavior: "deny", message: "sb: nobody answered." }
      );
    } catch (error) {
      await client
        .request("claude.answeredInPane", request, { signal: AbortSignal.timeout(farewellMs) })
        .catch(() => {});
      const why = line.isStopped() ? stoppedByBoss("no-server") : error;
      return { behavior: "deny", message: `sb: the user could not be asked: ${reasonOf(why)}` };
    } finally {
      this.#release();
    }
  }

  /** Resolves once the member is no longer held. */
  async hook(input: object, _call?: string, { signal }: { signal?: AbortSignal } = {}): Promise<object> {
    const { tool_response: _, tool_calls: _calls, ...payload } = input as HookPayload & Record<string, unknown>;
    const { client } = this.#hold();
    try {
      for (;;) {
        const request = { payload, ticket: crypto.randomUUID() };
        const { held, output } = await client.request("claude.event", request, { signal: AbortSignal.timeout(hookMs) });
        if (!held) return output ?? {};
        await client.request("claude.wait", { payload }, { signal });
      }
    } catch {
      return {};
    } finally {
      this.#release();
    }
  }

  async *prompts(first?: string): AsyncGenerator<UserMessage, void> {
    const { client } = this.#hold();
    try {
      if (first) yield userMessage(first);
      while (!this.#isClosed) {
        const due = [...this.#mail.values()];
        if (!due.some(({ wakes }) => wakes)) {
          await this.#news.promise;
          this.#news = Promise.withResolvers();
          continue;
        }
        const ids = due.map(({ id }) => id);
        for (const id of ids) this.#taken.add(id);
        this.#mail.clear();
        yield userMessage(due.map(({ content }) => content).join("\n\n"));
        // The SDK asks for the next one only once it has written this one to Claude Code.
        client.request("agent.delivered", { ids }).catch(() => {});
      }
    } finally {
      this.#release();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#news.resolve();
  }

  #hold(): StandingLine {
    this.#users++;
    if (this.#line) return this.#line;
    const { name, cwd = process.cwd() } = this.#options;
    firstSession ??= this.#sessionId;
    const agent = {
      program: "claude" as const,
      sessionId: this.#sessionId,
      name,
      sharesProcess: firstSession !== this.#sessionId,
    };
    const line = new StandingLine(import.meta.dirname, statePaths(), {
      hello: () => ({ ...processHello(), cwd, agent }),
      onWelcome: () => {},
      onDown: () => {},
    });
    line.client.onPush("messages", (deliveries) => {
      const again = deliveries.flatMap(({ id }) => (this.#taken.has(id) ? id : []));
      if (again.length > 0) line.client.request("agent.delivered", { ids: again }).catch(() => {});
      for (const delivery of deliveries) if (!this.#taken.has(delivery.id)) this.#mail.set(delivery.id, delivery);
      this.#news.resolve();
    });
    this.#line = line;
    void line.keepUp();
    return line;
  }

  /** An open connection would keep the program from ending. */
  #release(): void {
    if (--this.#users > 0) return;
    this.#line?.close();
    this.#line = undefined;
  }
}
