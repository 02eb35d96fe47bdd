import { execFileSync, spawn } from "node:child_process";
import { join } from "node:path";
import { Changes } from "./changes.ts";

/** Runs a program on a real terminal: the one pane of a tmux server of its own, which ends with the net. */
export function terminal(net, argv, { cwd = net.home, env, columns = 110, rows = 32 } = {}) {
  const options = { env: { ...net.env, ...env }, encoding: "utf8" };
  const server = ["-u", "-f", "/dev/null", "-S", join(net.home, `tmux-${crypto.randomUUID().slice(0, 6)}`)];
  const tmux = (...args) => execFileSync("tmux", [...server, ...args], options);
  // Without its variables the program is in a plain terminal, as far as it can tell.
  const program = ["env", "-u", "TMUX", "-u", "TMUX_PANE", ...argv];
  tmux(
    "start-server",
    ";",
    "set",
    "-g",
    "remain-on-exit",
    "on",
    ";",
    "new-session",
    "-d",
    "-x",
    String(columns),
    "-y",
    String(rows),
    "-c",
    cwd,
    ...program,
  );
  // A control client hears of all output, which is the event to wait on.
  const changes = new Changes();
  const control = spawn("tmux", [...server, "-C", "attach"], options);
  control.stdout.on("data", () => changes.notify());
  const close = () => {
    if (control.exitCode === null && !control.killed) tmux("kill-server");
    control.kill();
  };
  net.onClose(close);
  const screen = () => tmux("capture-pane", "-p", "-J");
  return {
    pid: Number(tmux("display", "-p", "#{pane_pid}")),
    screen,
    close,
    keys: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", "--", text),
    /** Waits until the screen holds the text or matches the pattern, and returns the screen. */
    shows: (wanted) =>
      changes.until(
        () => [screen()].find((text) => (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text))),
        () => `${wanted} on:\n${screen()}`,
      ),
  };
}
