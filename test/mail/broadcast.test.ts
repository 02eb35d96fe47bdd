import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

test("a broadcast reaches its scope and no full inbox, and its one text is kept until the last has read it", async () => {
  const net = await startNet({ config: { limits: { inbox: 3 } } });
  const [cwd, env] = [net.repo(), { STRAW_BOSS_TAB: "one" }];
  const sender = await net.agent("sender", { cwd, env });
  const receivers = [
    await net.agent("same-tab", { cwd, env }),
    await net.agent("same-workspace", { cwd }),
    await net.agent("elsewhere", { env }),
  ];
  const reach = (scope, message = scope) => sender.request("broadcast", { message, scope });

  expect((await reach("tab")).reached).toEqual(["same-tab"]);
  expect((await reach("workspace")).reached).toEqual(["same-tab", "same-workspace"]);
  expect((await reach("all")).reached).toEqual(["same-tab", "same-workspace", "elsewhere"]);
  expect(await reach("all", "last")).toEqual({ reached: ["same-workspace", "elsewhere"], full: ["same-tab"] });

  const database = new DatabaseSync(net.paths.database, { readOnly: true });
  net.onClose(() => database.close());
  const stored = database.prepare("SELECT count(*) n FROM documents WHERE collection LIKE ?");
  expect(stored.get("message-body").n).toBe(4);
  const read = [];
  for (const { id, request } of receivers) {
    const queued = await net.boss.request("messages.queued", { who: id });
    read.push(queued.map(({ text }) => text).join());
    await request("agent.delivered", { ids: queued.map((message) => message.id) });
  }
  expect(read).toEqual(["tab,workspace,all", "workspace,all,last", "all,last"]);
  expect(stored.get("message-%").n).toBe(0);
});
