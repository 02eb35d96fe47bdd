import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { startNet } from "../support/net.ts";
import { report } from "./watch-queue.ts";

test("a blocking item reaches the desktop and the user's command as data, and that command is not the boss", async () => {
  const command = `{ printf '%s|' "$SB_KIND" "$SB_NAME" "$SB_TEXT" "$SB_LINK" "$SB_DESK_LINK"; "$PI_CODING_AGENT_DIR/straw-boss/bin/sb" queue answer "$SB_ID" yes; cat; } >"$HOME/command" 2>&1`;
  const net = await startNet({ config: { queue: { command } }, up: false });
  for (const program of ["notify-send", "osascript"])
    net.write(`bin/${program}`, `#!/bin/sh\nprintf '%s\\n' "$@" >"$HOME/desktop"\n`, { mode: 0o755 });
  Object.assign(net.env, {
    PATH: `${join(net.home, "bin")}:${dirname(process.execPath)}:/usr/bin:/bin`,
    DISPLAY: ":none",
  });
  execFileSync("mkfifo", ["command", "desktop"], { cwd: net.home });
  await net.up();
  const [ada, bob] = await Promise.all([net.agent("ada"), net.agent("bob")]);
  await report(bob, "idle");
  await net.actor(({ kind }) => kind === "idle");

  const question = `Run $(touch ${net.home}/ran) now?`;
  const [asked, masked] = ["hunter2", "[secret]"].map((value) => `${question} With TOKEN=${value}`);
  void ada.request("ask", { question: asked });

  const [told, desktop] = await Promise.all(
    ["command", "desktop"].map((name) => readFile(join(net.home, name), "utf8")),
  );
  const [fields, item] = told.split("\n");
  const deskLink = fields.split("|")[4];
  const [ticket, route] = deskLink.split("#");
  const open = async () => (await fetch(ticket, { redirect: "manual" })).headers.get("location");
  expect([route, await open(), await open()]).toEqual([`/queue/${JSON.parse(item).id}`, net.status.url, null]);
  expect(told).not.toContain(net.status.url);
  expect(item).not.toContain(ticket);
  expect(fields).toContain(`question|ada|${masked}||${deskLink}|sb: sb queue answer is only for: boss`);
  expect(JSON.parse(item)).toMatchObject({ actor: ada.id, text: asked });
  expect(desktop).toContain(`--\nada: question\n${masked}\n`);
  expect(existsSync(join(net.home, "ran"))).toBe(false);
});
