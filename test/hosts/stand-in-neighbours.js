import { spawn } from "node:child_process";
import { join } from "node:path";

const parameters = { type: "object", properties: {}, additionalProperties: true };
const result = (text, details) => ({ content: [{ type: "text", text }], details });

/** Registers at load, and answers in the shapes of rpiv-todo and pi-herdr-agents. */
export default function neighbours(pi) {
  const tasks = [];
  pi.registerTool({
    name: "todo",
    description: "Their todo",
    parameters,
    async execute(_id, { action, id, ...fields }) {
      if (action === "create") tasks.push({ id: tasks.length + 1, status: "pending", ...fields });
      else Object.assign(tasks[id - 1], fields);
      return result("Noted", { action, tasks: structuredClone(tasks), nextId: tasks.length + 1 });
    },
  });
  pi.registerTool({
    name: "subagent",
    description: "Their subagent",
    parameters,
    async execute(id, { name, agent, task }) {
      if (!task) return result("Passed", {});
      const sessionFile = join(process.env.HOME, `${id}.jsonl`);
      const env = {
        ...process.env,
        PI_SUBAGENT_ID: id,
        PI_SUBAGENT_NAME: name,
        PI_SUBAGENT_AGENT: agent,
        PI_SUBAGENT_SESSION: sessionFile,
      };
      const child = spawn(process.execPath, [process.argv[1], "--mode", "rpc", "--session", sessionFile], { env });
      child.stdin.write(`${JSON.stringify({ type: "prompt", message: task })}\n`);
      child.stdout.on("data", (data) => String(data).includes('"agent_settled"') && child.stdin.end());
      child.on("exit", () =>
        pi.sendMessage({ customType: "subagent_result", content: "done", details: { sessionFile } }),
      );
      return result("Launched", { id, name, agent, task, sessionFile, status: "started" });
    },
  });
}
