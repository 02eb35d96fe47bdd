import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { json } from "node:stream/consumers";

export interface ModelRequest {
  /** `performance.now()` when it arrived. */
  at: number;
  model: string;
  /** The system prompt is the first of these. */
  messages: { role: string; text: string }[];
  tools: string[];
  /** As pi sent it. */
  body: unknown;
}

export interface Turn {
  say?: string;
  calls?: { tool: string; args: object }[];
  /** Ends as at the model's output limit. */
  cutOff?: boolean;
  /** Answers with this HTTP error instead. */
  fail?: { status: number; message: string; headers?: Record<string, string> };
}

interface ChatBody {
  model: string;
  messages: { role: string; content: string | { text?: string }[] | null }[];
  tools?: { function: { name: string } }[];
}

const cost = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 };
const usage = { prompt_tokens: 1000, completion_tokens: 100, total_tokens: 1100 };

function requestOf(body: ChatBody, at: number): ModelRequest {
  const messages = body.messages.map(({ role, content }) => ({
    role,
    text: Array.isArray(content) ? content.map(({ text }) => text ?? "").join("\n") : (content ?? ""),
  }));
  return { at, model: body.model, messages, tools: body.tools?.map((tool) => tool.function.name) ?? [], body };
}

function stream(response: ServerResponse, { say, calls = [], cutOff, fail }: Turn): void {
  if (fail) {
    response.writeHead(fail.status, { "content-type": "application/json", ...fail.headers });
    response.end(JSON.stringify({ error: { message: fail.message } }));
    return;
  }
  const toolCalls = calls.map(({ tool, args }, index) => ({
    index,
    id: `call_${crypto.randomUUID().slice(0, 8)}`,
    type: "function",
    function: { name: tool, arguments: JSON.stringify(args) },
  }));
  const reason = calls.length > 0 ? "tool_calls" : "stop";
  const chunks = [
    {
      choices: [
        { index: 0, delta: { role: "assistant", content: say, ...(calls.length > 0 && { tool_calls: toolCalls }) } },
      ],
    },
    { choices: [{ index: 0, delta: {}, finish_reason: cutOff ? "length" : reason }], usage },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
}

/** A model on loopback that speaks OpenAI's chat API, and says what a function tells it to. */
export class ScriptedModel {
  readonly #server: Server;

  constructor(respond: (request: ModelRequest) => Turn | Promise<Turn>) {
    this.#server = createServer(async (request, response) => {
      const at = performance.now();
      try {
        stream(response, await respond(requestOf((await json(request)) as ChatBody, at)));
      } catch (error) {
        stream(response, { fail: { status: 400, message: `the script failed: ${String(error)}` } });
      }
    });
  }

  /** Listens, and makes itself the default model (`scripted/m1`; also `m2`) of a scratch agent folder. */
  async install(agentFolder: string, settings: object = {}): Promise<void> {
    if (!this.#server.listening) await once(this.#server.listen(0, "127.0.0.1"), "listening");
    const baseUrl = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}/v1`;
    const scripted = {
      baseUrl,
      api: "openai-completions",
      apiKey: "none",
      models: ["m1", "m2"].map((id) => ({ id, cost })),
    };
    mkdirSync(agentFolder, { recursive: true });
    writeFileSync(join(agentFolder, "models.json"), JSON.stringify({ providers: { scripted } }));
    const defaults = { defaultProvider: "scripted", defaultModel: "m1", retry: { baseDelayMs: 50, maxRetries: 1 } };
    writeFileSync(join(agentFolder, "settings.json"), JSON.stringify({ ...defaults, ...settings }));
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
  }
}
