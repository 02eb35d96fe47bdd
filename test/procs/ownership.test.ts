import { basename } from "node:path";
import { expect, test } from "vitest";
import { ownershipsOf } from "../../machines/procs/ownership.ts";
import { processesOf } from "../../src/procs/platforms/macos.ts";
import { isShared } from "../../src/procs/platforms/port.ts";

test("a process belongs to its agent, its mark or its parent, and hosts and the server to nobody", () => {
  const seen = (pid, parent, more) => ({ pid, parent, start: "", startedAt: pid, marks: {}, isShared: false, ...more });
  const marks = { token: "worker" };
  const table = [
    seen(1, 0),
    seen(10, 1),
    seen(11, 10),
    seen(12, 1, { marks }),
    seen(13, 12),
    seen(20, 10),
    seen(21, 20),
    seen(30, 1, { marks, isShared: true }),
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

test("a daemon that serves all of a user's programs is shared, and its clients are not", () => {
  const daemons = [
    "gpg-agent --homedir /home/a/.gnupg --use-standard-socket --daemon",
    "/usr/lib/git-core/git credential-cache--daemon /home/a/.cache/git/credential/socket",
    "/usr/bin/java -cp gradle.jar org.gradle.launcher.daemon.bootstrap.GradleDaemon 8.10",
    "/usr/bin/sccache",
    "adb -L tcp:5037 fork-server server --reply-fd 4",
  ];
  const others = [
    "sh -c gpg-agent --daemon; npm test",
    "git log -S credential-cache--daemon .",
    "java -jar gradle-wrapper.jar test",
    "grep -r bootstrap.GradleDaemon",
    "sccache rustc main.rs",
    "adb logcat",
  ];
  const shared = [...daemons, ...others].filter((command) => isShared(basename(command.split(" ")[0]), command));
  expect(shared).toEqual(daemons);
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
