import { expect, test } from "vitest";
import { readMoment } from "../../src/auto/read-moment.ts";
import { confirm, watchQueue } from "../queue/watch-queue.ts";
import { call } from "../support/model.ts";
import { startNet } from "../support/net.ts";
import { main, towerNet } from "../tower/real-net.ts";
import { Depot } from "../train/depot.ts";

test("in auto mode nothing waits and nothing is granted, and switching off brings the open items back", async () => {
  const net = await startNet();
  let queue = await watchQueue(net);
  const ada = await net.agent("ada");
  const before = [confirm(ada, "Force-push?"), ada.request("ask", { question: "Tabs or spaces?" })];
  void confirm(ada, "A dialog that the boss opened", { holdsUpWork: false });
  await queue.until((items) => items.length === 3);
  expect(await net.sb("auto", "on", { env: { STRAW_BOSS_TOKEN: ada.token } })).toMatchObject({ code: 1 });

  await net.json("auto", "on");
  const denied = { by: "auto", verdict: "deny", reason: expect.stringContaining("park the task") };
  const during = [confirm(ada, "Drop the table?"), ada.request("ask", { question: "Rewrite it all", kind: "plan" })];
  expect(await Promise.all([...before, ...during])).toEqual([denied, denied, denied, denied]);
  expect((await net.sb("queue")).stdout).toBe("Nobody is stuck.\nAuto mode is on.\n3 parked (sb queue --all)\n");

  await net.killServer();
  await net.up();
  queue = await watchQueue(net);
  expect(queue.auto).toMatchObject({ on: true, until: null });
  const { stdout } = await net.sb("auto", "off");
  expect(stdout).toMatch(
    /Parked for you: 3\n[\s\S]*ada, question: Tabs or spaces\?\nRefused: 2\n.*Force-push\?\n.*Drop the table/,
  );
  await queue.until((items) => items.every(({ place }) => place === "listed"));

  const back = await net.agent("ada", { sessionId: ada.sessionId });
  await queue.answer(await queue.item("Tabs"), "Spaces");
  expect(await back.received("Tabs or spaces?\nThe answer: Spaces")).toMatchObject({ fromBoss: true, wakes: true });

  await net.boss.request("auto.on", { until: "0.05s" });
  expect(await queue.item("Auto mode has ended")).toMatchObject({ kind: "idle", dismissable: true });
  expect(queue.auto.on).toBe(false);
});

test("a tower decides what its memory covers, with the basis on record", async () => {
  const net = await startNet(towerNet());
  const queue = await watchQueue(net);
  const repo = net.repo();
  const ada = await main(net, "ada", repo);
  await net.json("memory", "add", "New services use Postgres", { cwd: repo });
  const [{ id: basis }] = await net.json("memory", { cwd: repo });
  await net.boss.request("auto.on", {});

  const script = net.model.script(
    call("tower_reply", { to: "ada", message: "Use Postgres", basis }),
    call("tower_done", { note: "Answered" }),
  );
  await ada.request("ask", { question: `Which store? ${script}` });

  expect((await ada.received("Use Postgres")).fromBoss).toBe(false);
  await queue.until((items) => items.length === 0);
  await net.until(async () => (await net.boss.request("report", {})).cost > 0);
  const { report } = await net.boss.request("auto.off", {});
  expect(report.decided).toMatchObject([{ name: "ada", answer: "Use Postgres", basis: "New services use Postgres" }]);
});

test("trains run on in auto mode, and the report names what landed and what was dropped", async () => {
  const net = await startNet();
  await net.boss.request("auto.on", {});
  await new Depot(net).run({ good: { "a.txt": "a" }, broken: { "bad.txt": "b" } });
  expect((await net.sb("report", "--since", "1h")).stdout).toMatch(
    /Landed: 1\n {2}good in app\nDropped: 1\n {2}broken in app: /,
  );
});

test("a moment is a span, the nearest time of day on its side of now, or a date", () => {
  const at = (day, hour, minute = 0) => new Date(2030, 0, day, hour, minute).getTime();
  const now = at(15, 22);
  const future = ["1h30m", "07:30", "7am", "11 PM", "2030-01-20", "2030-01-20 08:00"];
  expect(future.map((text) => readMoment(text, now, "future"))).toEqual([
    at(15, 23, 30),
    at(16, 7, 30),
    at(16, 7),
    at(15, 23),
    at(20, 0),
    at(20, 8),
  ]);
  expect(["2d", "23:00"].map((text) => readMoment(text, now, "past"))).toEqual([at(13, 22), at(14, 23)]);
  for (const text of ["7", "25:00", "soon", `${"9".repeat(20)}d`])
    expect(() => readMoment(text, now, "future")).toThrow("no time");
  expect(() => readMoment("2030-01-01", now, "future")).toThrow("not in the future");
});
