import type { Core } from "../../actors/core.ts";
import type { Confirms } from "../../actors/link/confirms.ts";
import type { Ledger } from "../../actors/tower/ledger.ts";
import { confirmChart } from "../../machines/link/confirm.ts";
import { requestMs } from "../../machines/link/limits.ts";
import type { Sender } from "../../machines/message.ts";
import { Refusal } from "../../machines/refusal.ts";
import { linkCommands } from "../protocol/commands/link.ts";
import { describeIssues } from "../protocol/fields.ts";
import type { ActName, Acts, Plan } from "./acts.ts";

const outcomes: Readonly<Record<string, string>> = {
  "ended.allowed": "was approved, and is done",
  "ended.denied": "was denied by the boss",
  "ended.expired": "got no answer in time",
  "ended.failed": "was approved, but failed",
};

/** `link_request`: an agent asks, the boss approves, and code acts. The agent hears how it ended, and no more. */
export class Requests {
  readonly #core: Core;
  readonly #confirms: Confirms;
  readonly #acts: Acts;
  readonly #ledger: Ledger;
  readonly #isBox: () => boolean;

  constructor(core: Core, confirms: Confirms, acts: Acts, ledger: Ledger, isBox: () => boolean) {
    this.#isBox = isBox;
    this.#core = core;
    this.#confirms = confirms;
    this.#acts = acts;
    this.#ledger = ledger;
    const { runtime, mail } = core;
    runtime.onJob(confirmChart, "act.perform", async (_, confirm, again) => {
      if (again) throw new Error("the server restarted meanwhile, so it may or may not have been done. See: sb link");
      await this.#plan(confirm.context.act as ActName, confirms.matterOf(confirm).input).perform(
        confirm.context.parent,
      );
      return { type: "used" as const };
    });
    runtime.onStep(confirmChart, ({ before, actor: { id, context, active }, event }) => {
      const outcome = Object.entries(outcomes).find(([state]) => active.has(state))?.[1];
      if (context.kind !== "request" || !context.parent || !outcome || before?.ended) return;
      const shown =
        context.act === "invite" && active.has("ended.allowed") && " The boss sees it with: sb link invite show";
      const more = event.type === "job.failed" ? ` ${event.reason}` : shown || "";
      mail.notify(context.parent, `Your link request ${id} (${context.act}) ${outcome}.${more}`, { wakes: true });
    });
  }

  ask(sender: Sender, act: ActName, args: object, reason: string): string {
    const facts = { isBox: this.#isBox(), waiting: sender.id ? this.#confirms.of(sender.id).length : 0 };
    // Or an agent on a box would first be told to mend its arguments, and who is in the team.
    const { input, words } = facts.isBox ? { input: null, words: "" } : this.#plan(act, args);
    this.#core.mail.checkSize(words);
    const peer = this.#ledger.awaiting(sender.id ?? "").find((awaited) => awaited.peer)?.peer;
    const from = peer ? `${sender.name}, which has a request of teammate ${peer},` : sender.name;
    const context = { kind: "request", parent: sender.id, from, act, ms: requestMs } as const;
    const { id } = this.#confirms.open(context, { text: `${words}\nIts reason: ${JSON.stringify(reason)}`, input });
    return this.#core.runtime.ask(confirmChart, id, { type: "submit", facts }).id;
  }

  #plan(act: ActName, args: unknown): Plan<unknown, unknown> {
    const parsed = linkCommands[`link.${act}`].input.safeParse(args);
    if (!parsed.success) throw new Refusal("usage", `${act}: ${describeIssues(parsed.error)}`);
    return this.#acts[act](parsed.data as never);
  }
}
