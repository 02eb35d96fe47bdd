/**
 * The supervisor's contract: an actor that throws goes back to its last snapshot and the event is parked.
 * It takes events again after a pause. Past its budget it is held until the boss releases it. Events that
 * come meanwhile wait on disk, in order, and commands are refused. No other actor is touched. The boss is also told
 * of parked news, which the actor may otherwise await for good.
 */
import { pauseMs } from "../../machines/back-off.ts";
import type { RestartPolicy } from "../../machines/chart.ts";
import type { Supervision } from "./ports.ts";

export const defaultRestartPolicy: RestartPolicy = { budget: 3, windowMs: 60_000, backoffMs: 50 };

export function afterCrash(policy: RestartPolicy, before: Supervision | null, now: number, error: string): Supervision {
  const crashes = [...(before?.crashes ?? []).filter((at) => now - at < policy.windowMs), now];
  return { health: crashes.length > policy.budget ? "held" : "restarting", crashes, error };
}

export const backoffMs = (policy: RestartPolicy, { crashes }: Supervision): number =>
  pauseMs({ firstMs: policy.backoffMs }, crashes.length - 1);

export const takesEvents = (supervision: Supervision | null): boolean =>
  supervision === null || supervision.health === "recovered";
