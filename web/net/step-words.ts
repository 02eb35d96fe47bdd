import type { Step } from "../../machines/actor-view.ts";
import { lastPart } from "./status.ts";

const namesOnlyIn = (paths: readonly string[], others: readonly string[]): string =>
  paths
    .filter((path) => !others.includes(path))
    .map((path) => (path.startsWith("role.main.") ? `main.${lastPart(path)}` : lastPart(path)))
    .join(", ");

/** `member → main.coordinator`, or nothing for a step that stayed where it was. */
export function movementOf({ from, to }: Step): string {
  const [left, entered] = [namesOnlyIn(from, to), namesOnlyIn(to, from)];
  return entered && `${left} → ${entered}`.trim();
}

/** Whom or what the event was about, where its payload names one. */
export function subjectOf({ detail }: Step): string {
  const named = detail?.error ?? detail?.name ?? detail?.branch;
  return typeof named === "string" ? named : "";
}

/** The parts of the context that a step changed. */
export const changesOf = ({ was }: Step): string =>
  was && "keys" in was ? `changed ${Object.keys(was.keys).join(", ")}` : "";
