import { fork } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { watchQueue } from "../queue/watch-queue.ts";
import { startNet } from "../support/net.ts";
import { dist } from "../support/test-net.ts";

/** Calls the export as the Agent SDK does. */
const program = `import { joinNet } from ${JSON.stringify(join(dist, "claude-sdk.js"))};
const { canUseTool, prompts, hooks, close } = joinNet({ name: "robot" });
const seen = [];
for await (const { message } of prompts("Start")) {
  seen.push(message.content);
  if (seen.length > 1) { close(); continue; }
  seen.push(await canUseTool("Bash", { command: "make" }, {}));
  const cancelled = new AbortController();
  process.once("message", () => cancelled.abort());
  seen.push(await canUseTool("Bash", { command: "make clean" }, { signal: cancelled.signal }));
  await hooks.Stop[0].hooks[0]({ hook_event_name: "Stop", session_id: "its own", last_assistant_message: "Built" });
}
process.send(seen, () => process.disconnect());`;

test("an Agent SDK program is a member: the queue answers its permissions, and gives it its next prompt", async () => {
  const net = await startNet();
  const queue = await watchQueue(net);
  const child = fork(net.write("robot.mjs", program), { env: net.env, cwd: net.home, execArgv: [] });
  net.onClose(() => child.kill());
  const [result, exit] = [once(child, "message"), once(child, "exit")];

  await queue.answer(await queue.item("Bash: make"), { edit: "make test" });
  const cancelled = await queue.item("make clean");
  child.send("cancel");
  await queue.gone(cancelled);
  await queue.answer(await queue.item("Built"), "Ship it");

  expect((await result)[0]).toEqual([
    "Start",
    { behavior: "allow", updatedInput: { command: "make test" } },
    { behavior: "deny", message: expect.stringContaining("could not be asked") },
    expect.stringContaining("from the boss]\nShip it"),
  ]);
  expect(await exit).toEqual([0, null]);
  await net.actor("robot", "ended");
  expect(await net.boss.request("messages", {})).toMatchObject([{ state: "delivered" }]);
});
