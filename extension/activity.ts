import type { Activity, Report } from "../src/protocol/agent-types.ts";
import type { Membership } from "./membership.ts";

/** Follows pi's run and dialogs, and reports each change. */
export class ActivityReporter {
  readonly #membership: Membership;
  readonly #state: Report = { activity: "fresh", dialog: null };
  #lastRunFailed = false;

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
      pi.on("agent_start", () => this.#change({ activity: "working" })),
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

  /** The inbox calls this, after it has confirmed what the run read. */
  settled(aborted: boolean): void {
    this.#change({ activity: aborted ? "interrupted" : this.#lastRunFailed ? "failed" : "idle" });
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
