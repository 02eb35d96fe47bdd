import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";

test("help is grouped by topic, a wrong line says what to type, and options' values complete", async () => {
  const net = await startNet({ up: false });
  const lines = [
    ["--help"],
    ["budget", "set", "--help"],
    ["slot", "npm", "test", "--silent"],
    ["budget", "set", "net", "--usd", "$5"],
    ["completion", "zsh", "--line", "sb cost --by w"],
  ];

  const [overview, help, option, number, completed] = await Promise.all(lines.map((words) => net.sb(...words)));

  expect(overview.stdout).toMatch(/Start here\n {2}demo .*Coordination\n.* {2}train … /s);
  expect(overview.stdout).not.toMatch(/^More$/m);
  expect(help.stdout).toMatch(/scope +launched, net, workspace, tab, agent/);
  expect(option.stderr).toMatch(
    /slot has no option --silent.*put -- before.*\nUsage: sb slot <command...> \[--label <string>\] \[--or-run\]/,
  );
  expect(number.stderr).toContain("--usd takes a plain number, not $5");
  expect(completed.stdout).toBe("workspace\n");
});
