/** Sound inputs, for damaging and for growing. */

export const config = { planFirst: false, ignore: ["/srv/café"], towerModel: "scripted/m1", limits: { inbox: 50 } };

export const project = {
  base: "main",
  check: "npm test",
  caches: ["node_modules"],
  slots: 2,
  deploy: { run: "./deploy --to café", approve: true },
};

export const policy = {
  dispatch: [{ who: ["admins", "0123456789abcdef0123456789abcdef"], folders: ["/srv/café"] }],
  operate: ["members"],
  slots: 4,
};

export const claudeSettings = {
  model: "opus",
  permissions: { allow: ["Bash(npm test)"] },
  hooks: { Stop: [{ matcher: "", hooks: [{ type: "command", command: "say café" }] }] },
};

export const role = `---
name: tester
description: Runs the tests
model: scripted/m1
tools: read, bash
---
Test the change.

Report what fails.`;

const timestamp = "2030-01-31T08:00:00.000Z";
const usage = { input: 1000, output: 100, cacheRead: 0, cacheWrite: 0, cost: { total: 0.0045 } };
const calling = [
  { type: "thinking", thinking: "Hm" },
  { type: "text", text: "Looking" },
  { type: "toolCall", id: "1", name: "bash", arguments: { command: "ls" } },
];

export const sessionLines = [
  { type: "session", timestamp, parentSession: "earlier.jsonl" },
  { type: "message", timestamp, message: { role: "assistant", content: calling, model: "m1", usage } },
  {
    type: "message",
    timestamp,
    message: { role: "toolResult", toolCallId: "1", content: "a\nb", details: { diff: "+a" } },
  },
  { type: "user", message: { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: "a" }] } },
  { type: "custom_message", customType: "straw-boss", display: true, content: "Hello" },
  { type: "compaction", timestamp, summary: "So far", usage },
];
