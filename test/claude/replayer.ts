import { execFile } from "node:child_process";
import { join } from "node:path";
import { dist } from "../support/test-net.ts";
import recording from "./recorded.json" with { type: "json" };

const sb = join(dist, "sb.cjs");

export const payloadOf = (net, name, changes) =>
  JSON.stringify({ ...recording.payloads[name], session_id: "one", ...changes }).replaceAll("/home/user", net.home);

/** Runs `sb hook` on a recorded payload, as a child of the test. */
export function replayer(net) {
  net.repo();
  return (name, changes = {}, { args = [], env } = {}) => {
    const { promise, resolve } = Promise.withResolvers();
    const child = execFile(
      process.execPath,
      [sb, "hook", ...args],
      { env: { ...net.env, ...env } },
      (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stderr, ...(stdout && JSON.parse(stdout).hookSpecificOutput) }),
    );
    child.stdin.end(payloadOf(net, name, changes));
    net.onClose(() => child.kill());
    return Object.assign(promise, { child });
  };
}

export const silence = { code: 0, stderr: "" };
