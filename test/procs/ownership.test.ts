import { expect, test } from "vitest";
import { ownershipsOf } from "../../machines/procs/ownership.ts";
import { processesOf } from "../../src/procs/platforms/macos.ts";

test("a process belongs to its agent, its mark or its parent, and hosts and the server to nobody", () => {
  const seen = (pid, parent, more) => ({ pid, parent, start: "", startedAt: pid, marks: {}, isHost: false, ...more });
  const marks = { token: "worker" };
  const table = [
    seen(1, 0),
    seen(10, 1),
    seen(11, 10),
    seen(12, 1, { marks }),
    seen(13, 12),
    seen(20, 10),
    seen(21, 20),
    seen(30, 1, { marks, isHost: true }),
    seen(31, 30, { marks }),
    seen(32, 1, { marks: { ...marks, tmux: 30 } }),
    seen(33, 30, { marks: { token: "other", tmux: 30 } }),
    seen(40, 12, { startedAt: 5 }),
    seen(50, 12),
    seen(51, 50),
  ];
  const owned = ownershipsOf(table, {
    server: 20,
    agentOf: ({ pid }) => ({ 10: "worker", 50: "member" })[pid],
    markedOwner: ({ token }) => token ?? null,
  });

  expect(Object.fromEntries(owned.map(({ process, owner }) => [process.pid, owner]))).toEqual({
    10: "worker",
    11: "worker",
    12: "worker",
    13: "worker",
    33: "other",
    50: "member",
    51: "member",
  });
});

test("in the output of BSD ps, a token in the environment is a mark, and one in the arguments is none", () => {
  const rows = (own, added) =>
    [
      `  501     1 S     1024   1:02.50 Mon Jan  4 09:00:00 2027     sleep 600${own}`,
      `  502   501 R+    2048   0:00.01 Mon Jan  4 09:00:01 2027     grep STRAW_BOSS_TOKEN=a.b${added}`,
      "  503   501 Z        0   0:00.00 Mon Jan  4 09:00:01 2027     (sh)",
    ].join("\n");

  expect(processesOf(rows("", ""), rows(" HOME=/Users/a b STRAW_BOSS_TOKEN=a.b", " HOME=/"))).toMatchObject([
    { pid: 501, cpuMs: 62_500, memory: 2 ** 20, startedAt: Date.UTC(2027, 0, 4, 9), marks: { token: "a.b" } },
    { pid: 502, parent: 501, marks: { token: undefined } },
  ]);
});
