import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { Changes } from "../support/changes.ts";

const usage = { input_tokens: 10, output_tokens: 5 };

function stream(response, model, { say, tool, input }) {
  const block = tool
    ? [
        { type: "tool_use", id: `toolu_${crypto.randomUUID().slice(0, 8)}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: say },
      ];
  const message = { id: `msg_${crypto.randomUUID()}`, type: "message", role: "assistant", model, content: [], usage };
  const events = [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block[0] },
    { type: "content_block_delta", index: 0, delta: block[1] },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

/** Anthropic's Messages API on loopback. It plays the turns that were pushed onto `turns`, then says "ok". */
export async function startMessagesApi(net) {
  const changes = new Changes();
  const api = {
    turns: [],
    /** The messages of each request of the main loop, as JSON. */
    requests: [],
    heard: (text) =>
      changes.until(
        () => api.requests.find((request) => request.includes(text)),
        () => `a request with ${text}\n${api.requests.at(-1)?.slice(-1500)}`,
      ),
  };
  const server = createServer(async (request, response) => {
    if (new URL(request.url, "http://localhost").pathname !== "/v1/messages") return void response.writeHead(404).end();
    const { model, messages, tools = [] } = await json(request);
    // Requests without tools are side work, such as a title for the session.
    const step = (tools.length > 0 && api.turns.shift()) || { say: "ok" };
    if (tools.length > 0) api.requests.push(JSON.stringify(messages));
    const turn = typeof step === "function" ? step() : step;
    changes.notify();
    if (!turn.fail) return stream(response, model, turn);
    response.writeHead(turn.status ?? 400, { "content-type": "application/json", ...turn.headers });
    const type = turn.status === 429 ? "rate_limit_error" : "invalid_request_error";
    response.end(JSON.stringify({ type: "error", error: { type, message: turn.fail } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  net.onClose(() => server.close().closeAllConnections());

  const key = "sk-ant-dummy-key-for-the-scripted-api";
  /** All that a Claude Code needs to use this API and nothing else. */
  api.env = {
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${server.address().port}`,
    ANTHROPIC_API_KEY: key,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1",
    CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    TMPDIR: net.home,
    CLAUDE_CODE_TMPDIR: net.home,
    XDG_RUNTIME_DIR: net.home,
  };
  /** Answers the questions of a first start, in the scratch home. */
  api.onboard = (cwd) =>
    net.write(
      ".claude.json",
      JSON.stringify({
        hasCompletedOnboarding: true,
        theme: "dark",
        customApiKeyResponses: { approved: [key.slice(-20)], rejected: [] },
        projects: { [cwd]: { hasTrustDialogAccepted: true } },
      }),
    );
  return api;
}
