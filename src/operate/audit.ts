import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { BoundedLog } from "../../actors/tower/bounded-log.ts";
import { operateSessionChart } from "../../machines/operate/session.ts";
import type { AuditEntry } from "../../machines/operate/views.ts";

const name = "operate-audit";
/** By controller, and apart for what it changed, so that neither another controller nor reading pushes that out. */
const keptEach = 5000;

/** Every step of an operate session, in the commit of what it allowed. The steps hold no content, so neither does this. */
export class Audit {
  readonly #entries: Collection<AuditEntry & { number: number }>;

  constructor(runtime: Runtime, keep = keptEach) {
    this.#entries = runtime.collection(name);
    const log = new BoundedLog<AuditEntry>(runtime, name, keep);
    runtime.onStep(operateSessionChart, ({ actor: { id, context, ended }, event, step }) => {
      const { team, device, name } = context;
      const hasChanged = event.type === "request" && event.facts.kind === "act" && !step.refusal;
      const add = (act: string, target: string | null, outcome: string): void =>
        log.add(`${device}/${hasChanged ? "changes" : "rest"}`, {
          at: step.at,
          session: id,
          team,
          device,
          name,
          act,
          target,
          outcome,
        });
      const verdict = step.refusal ? `refused: ${step.refusal.code}` : "allowed";
      if (event.type === "admit") return add("open", null, verdict);
      if (event.type === "request") add(event.command, event.target, verdict);
      if (ended) add("end", null, step.to[0]?.replace("ended.", "") ?? "");
    });
  }

  /** Oldest first. For a team's admin, only that team's share of them. */
  latest(limit: number, team?: string): AuditEntry[] {
    for (let count = limit; ; count *= 4) {
      const read = this.#entries.latest(count);
      const entries = read.filter((entry) => !team || entry.team === team);
      if (entries.length >= limit || read.length < count)
        return entries.slice(-limit).map(({ number: _number, ...entry }) => entry);
    }
  }
}
