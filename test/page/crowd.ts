import { mkdirSync } from "node:fs";
import { join } from "node:path";

const projects = ["shop", "billing", "search", "mobile", "infra", "docs", "identity", "analytics", "mail", "admin"];
const topics = ["cache", "login", "export", "upload", "ranking", "refunds", "schema", "alerts", "locale", "quota"];
const verbs = ["Speed up", "Fix the flaky test of", "Review", "Document", "Migrate"];

/** Protocol agents with a task each, five to a tab under a main, and twenty to a workspace. */
export async function crowd(net, count) {
  const agents = [];
  for (let index = 0; index < count; index++) {
    const project = projects[Math.floor(index / 20) % projects.length];
    const cwd = join(net.home, project);
    mkdirSync(cwd, { recursive: true });
    const topic = topics[index % topics.length];
    const env = { STRAW_BOSS_TAB: `${project}-${Math.floor(index / 5)}` };
    const agent = await net.agent(`${topic}-${index}`, { cwd, env });
    if (index % 5 === 0) await agent.request("session.promote", {});
    const subject = `${verbs[(index * 7) % verbs.length]} the ${topic} service`;
    await agent.request("session.todo", { action: "create", subject, status: "in_progress" });
    agents.push(agent);
  }
  return agents;
}

/** A session file as pi writes one: prompts, answers in Markdown, tool calls and their results. */
export function longSession(net, entries) {
  const answer = (index) =>
    `Step **${index}** is done:\n\n- read \`src/app.ts\`\n- ran the [tests](https://example.org)\n\n\`\`\`ts\nconst step = ${index};\n\`\`\``;
  const messageOf = (index) =>
    [
      { role: "user", content: `Do step ${index}.` },
      {
        role: "assistant",
        content: [{ type: "toolCall", id: `c${index}`, name: "bash", arguments: { command: "npm test" } }],
      },
      { role: "toolResult", toolCallId: `c${index - 1}`, content: "ok\n".repeat(50) },
      { role: "assistant", content: answer(index) },
    ][index % 4];
  const lines = Array.from({ length: entries }, (_, index) =>
    JSON.stringify({ type: "message", message: messageOf(index) }),
  );
  return net.write(`session-${entries}.jsonl`, `${lines.join("\n")}\n`);
}
