import { join } from "node:path";
import { expect, test } from "vitest";
import { call, gate, plan, together } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { root } from "../support/pi.ts";
import { toolResults } from "../tower/real-net.ts";
import { startHost } from "./scratch-hosts.ts";

/** `NEIGHBOURS` names the real packages' folders, with a colon between them. pi-herdr-agents needs `HERDR` too. */
const real = process.env.NEIGHBOURS?.split(":");
const theirs = real ?? [join(import.meta.dirname, "stand-in-neighbours.js")];

test.each([
  ["before", [...theirs, root]],
  ["after", [root, ...theirs]],
])(
  "with packages loaded %s ours, their todo and subagent serve, behind promotion and the gate",
  async (_, packages) => {
    const PATH = `${join(root, "node_modules/.bin")}:${join(process.env.HERDR ?? "/bin/sh", "..")}:/usr/bin:/bin`;
    const net = await startNet({ settings: { packages }, env: { PATH } });
    const cwd = net.repo();
    const lead = await (real ? (await startHost(net, "herdr")).pi("lead", { cwd }) : net.pi({ cwd, name: "lead" }));
    const [work, end] = [gate(), gate()];
    const worker = call("subagent", { name: "alpha", agent: "worker", task: net.model.script(work) });
    const finish = call("todo", { action: "update", id: 1, status: "completed" });
    await net.json("send", "lead", net.model.script(worker, together(plan(), worker), finish, worker, end));

    const [refused, noted, launched, , refusedAgain] = toolResults(await end.reached);
    expect([refused, refusedAgain]).toEqual(Array(2).fill(expect.stringMatching(/^sb: plan first/)));
    expect(noted).toMatch(/^(Noted|Created #1)/);
    expect(launched).toMatch(/launched|started/i);
    end.open();
    await work.reached;
    expect(await net.actor("alpha", "running")).toMatchObject({
      position: "subagent",
      kind: "worker",
      parent: lead.id,
    });
    expect(await net.actor("lead", "commanding")).toMatchObject({ position: "main" });
    work.open();
    await net.actor("alpha", "ended");
    await net.actor("lead", "idle");
    if (real) return;

    await net.sb("stop");
    expect(await lead.run(net.model.script(call("subagent", { name: "beta" })))).toMatchObject([{ text: "Passed" }]);
    await lead.event(({ message }) => String(message).includes("starts without the plan gate"));
  },
);
