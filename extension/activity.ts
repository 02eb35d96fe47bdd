import type { Activity, Report } from "../src/protocol/agent-types.ts";
import type { Membership } from "./membership.ts";

/** Compaction leaves pi busy without a run, and ends with no event that says it is idle again. */
export const busyRetryMs = 200;

/** Follows pi's run and dialogs, and reports each change. */
export class ActivityReporter {
  readonly #membership: Membership;
  readonly #state: Report = { activity: "fresh", dialog: null };
  #lastRunFailed = false;
  #runs = 0;

  constructor(membership: Membership) {
    const { pi, context } = membership;
    this.#membership = membership;
    if (!context.isIdle()) this.#state.activity = "working";
    membership.on("welcome", () => {
      // A reload forgets that the boss pressed Escape; the server does not.
      if (this.activity === "fresh" && membership.profile.interrupted) this.#state.activity = "interrupted";
      this.report();
    });
    membership.untilEnd(
      pi.on("agent_start", () => {
        this.#runs++;
        this.#change({ activity: "working" });
      }),
      pi.on("message_end", ({ message }) => {
        // An answer that the output limit cut off is no result.
        if (message.role === "assistant") this.#lastRunFailed = ["error", "length"].includes(message.stopReason);
      }),
      pi.on("ui_prompt_start", ({ kind, title }) => this.#change({ dialog: (title ?? kind).slice(0, 200) })),
      pi.on("ui_prompt_end", () => this.#change({ dialog: null })),
    );
  }

  get activity(): Activity {
    return this.#state.activity;
  }

  /**
   * The inbox calls this, after it has confirmed what the run read. pi also aborts a run to compact, as an extension
   * may have it do at any time. That is no Escape, and shows in that pi is busy again at once.
   */
  settled(aborted: boolean, atRest: () => void): void {
    const membership = this.#membership;
    const run = this.#runs;
    const look = (activity: Activity): void => {
      if (run !== this.#runs) return;
      if (aborted && !membership.context.isIdle()) {
        // A task that was cut short is no result.
        const cutShort = membership.profile.position === "subagent" ? "failed" : "idle";
        return void setTimeout(() => membership.guarded(() => look(cutShort)), busyRetryMs).unref();
      }
      if (aborted) this.#change({ activity });
      atRest();
    };
    if (!aborted) this.#change({ activity: this.#lastRunFailed ? "failed" : "idle" });
    setImmediate(() => membership.guarded(() => look("interrupted")));
  }

  report(): void {
    this.#membership.tell("agent.report", () => ({ ...this.#state }));
  }

  #change(change: Partial<Report>): void {
    const { activity, dialog } = this.#state;
    Object.assign(this.#state, change);
    if (activity !== this.#state.activity || dialog !== this.#state.dialog) this.report();
  }
}
