import { type ChildProcess, spawn } from "node:child_process";
import type { Log } from "../../actors/runtime/ports.ts";
import { platform } from "./platform.ts";

/** Returns a switch. The helper ends with its input, so it is never signalled, and never outlives the server. */
export function awakeSwitch(log: Log): (on: boolean) => void {
  let helper: ChildProcess | undefined;
  return (on) => {
    if (on === (helper !== undefined)) return;
    helper?.stdin?.end();
    helper = undefined;
    const [program, ...args] = (on && platform.stayAwake(process.env)) || [];
    if (!program) return;
    const failed = (): void => log.warn({ program }, "could not keep the computer awake");
    helper = spawn(program, args, { stdio: ["pipe", "ignore", "ignore"], windowsHide: true });
    helper.on("error", failed).on("exit", (code) => code && failed());
    helper.stdin?.on("error", () => {});
  };
}
