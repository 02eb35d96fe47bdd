import type { Policy } from "../../machines/box/policy.ts";
import { reminderText, resumedText, taskNote } from "../../machines/box/texts.ts";
import { unitChart } from "../../machines/box/unit-chart.ts";
import { claimChart, claimGroup } from "../../machines/claims/claim.ts";
import { cancelled, openingChart } from "../../machines/hosts/opening.ts";
import { theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { itemChart } from "../../machines/queue/chart.ts";
import { reasonOf } from "../../machines/refusal.ts";
import { dutyOf, sessionChart } from "../../machines/session/chart.ts";
import { subagentChart } from "../../machines/subagent/chart.ts";
import type { Core, Subject } from "../core.ts";
import type { Closings } from "../hosts/closings.ts";
import type { Openings } from "../hosts/openings.ts";
import { timeLimit, until } from "../runtime/until.ts";
import type { Subagents } from "../subagent/subagents.ts";
import type { Towers } from "../tower/towers.ts";
import type { BoxMail } from "./box-mail.ts";
import { clipped, longestMilestone } from "./parcels.ts";
import type { Checkouts, Rules } from "./ports.ts";
import { ownerOf, type Unit, type Units } from "./units.ts";

interface Parts {
  units: Units;
  rules: Rules;
  post: BoxMail;
  checkouts: Checkouts;
  towers: Towers;
  openings: Openings;
  closings: Closings;
  subagents: Subagents;
}

const endingMs = 30_000;
const idle = "activity.present.idle";
const stoppedHere = { type: "stop", by: "somebody on the box" } as const;

/** What a unit's chart has done in the world, and what it hears of its main. Each job may run twice. */
export class UnitMains implements Subject {
  readonly #core: Core;
  readonly #parts: Parts;
  #isStopping = false;

  constructor(core: Core, parts: Parts) {
    this.#core = core;
    this.#parts = parts;
    this.#runJobs();
    if (parts.rules.isBox) this.#watchMains();
  }

  /** `sb stop` ends every headless main. The jobs that would bring them back are left for the next server. */
  async stop(): Promise<void> {
    this.#isStopping = true;
  }

  /** Ends a session and its subagents, in the middle of whatever they do. */
  async endMain(id: string): Promise<void> {
    const { runtime } = this.#core;
    const { closings, subagents } = this.#parts;
    const main = runtime.actors.of(sessionChart, id);
    if (!main) return;
    const closing = runtime.transaction.atomically(() => {
      for (const child of subagents.childrenOf(id))
        runtime.tell(subagentChart, child.id, { type: "interrupt", by: "quit" });
      return main.ended ? [] : [closings.closeNow(main)];
    });
    await closings.settled(closing, timeLimit(runtime.clock, endingMs));
    await until(runtime, () => subagents.childrenOf(id).length === 0, timeLimit(runtime.clock, endingMs));
  }

  #runJobs(): void {
    const { runtime, mail, launcher } = this.#core;
    const { units, rules, checkouts } = this.#parts;
    const isIn = (id: string, state: string): boolean => runtime.actors.get(id)?.active.has(state) ?? false;

    runtime.onJob(unitChart, "checkout.prepare", async (_, { id, context: { worktree, folder } }) => {
      await rules.usablePolicy();
      if (isIn(id, "launched.preparing")) await checkouts.prepare(worktree, folder);
      if (isIn(id, "ended")) await checkouts.remove(worktree);
      return { type: "prepared" as const };
    });
    runtime.onJob(unitChart, "main.open", async (_, { id }) => {
      const policy = await rules.usablePolicy();
      if (this.#isStopping) await new Promise(() => {});
      return () => isIn(id, "launched.manned.opening") && this.#open(units.of(id) as Unit, policy);
    });
    runtime.onJob(unitChart, "work.inspect", async (_, unit) => {
      const leftovers = await this.#leftovers(unit);
      return () => {
        units.note(unit.id, { leftovers });
        const facts = { isAtRest: this.#isAtRest(unit) };
        units.tell(unit.id, { type: "inspected", hasLeftovers: leftovers.length > 0, facts });
      };
    });
    runtime.onEffect(unitChart, "main.remind", (_, { id, context: { main, worktree } }) => {
      mail.notify(main ?? "", reminderText(worktree.branch, units.textsOf(id).leftovers), { wakes: true });
    });
    runtime.onJob(unitChart, "agents.end", async (_, unit) => {
      await this.#endAgents(unit).catch((err: unknown) => runtime.log.error({ err }, "a unit's agents did not end"));
      const transcript = runtime.actors.get(unit.context.main ?? "")?.about.transcript;
      const report = transcript ? await launcher.lastWords(transcript).catch(() => "") : "";
      return () => {
        units.note(unit.id, { report: clipped(report) });
        units.tell(unit.id, { type: "closed" });
      };
    });
    runtime.onJob(unitChart, "branch.push", async (_, unit) => {
      const { id, context } = unit;
      await rules.usablePolicy();
      if (!isIn(id, "delivering.pushing")) return undefined;
      try {
        const [head, leftovers] = await Promise.all([checkouts.push(context.worktree), this.#leftovers(unit)]);
        return () => {
          units.note(id, { leftovers });
          units.tell(id, { type: "pushed", head, hasLeftovers: leftovers.length > 0 });
        };
      } catch (error) {
        // What a remote's hooks print may be anything, so it stays out of the journal.
        return () => {
          units.note(id, { pushError: reasonOf(error).slice(0, 2000) });
          units.tell(id, { type: "job.failed", job: "branch.push", reason: "the remote did not take it" });
        };
      }
    });
    runtime.onJob(unitChart, "checkout.remove", async (_, { id, context }) => {
      const leftovers = context.hasLeftovers ? units.textsOf(id).leftovers : await checkouts.remove(context.worktree);
      return () => {
        units.note(id, { leftovers });
        units.tell(id, { type: "tidied" });
      };
    });
  }

  #watchMains(): void {
    const { runtime } = this.#core;
    const { units, towers, post } = this.#parts;

    runtime.onStep(openingChart, ({ before, actor: { id, active, context } }) => {
      const unit = units.of(id);
      if (unit?.context.opening !== id) return;
      if (active.has("open") && !before?.active.has("open"))
        units.tell(unit.id, { type: "mainJoined", main: context.session ?? "" });
      if (!active.has("ended.failed") || before?.active.has("ended.failed")) return;
      // A pi that dies as it starts, as in a reboot, is started again like any other.
      const reason = context.failure ?? "";
      units.tell(unit.id, reason.startsWith(cancelled) ? stoppedHere : { type: "mainLost", reason });
    });
    runtime.onStep(sessionChart, ({ before, actor: { id, active, ended } }) => {
      const unit = ended && !before?.ended && units.ledBy(id);
      if (!unit) return;
      const wasLost = active.has("connection.gone.died") || active.has("connection.gone.quit");
      units.tell(unit.id, wasLost ? { type: "mainLost", reason: "its pi ended" } : stoppedHere);
    });
    const rested = (main: string | null): void => {
      const unit = units.ledBy(main);
      if (unit) units.tell(unit.id, { type: "mainRested", facts: { expectsAnswer: this.#expectsAnswer(unit) } });
    };
    // The queue already knows when a main has finished and waits for orders, and is not just between two turns.
    runtime.onStep(itemChart, ({ before, actor: { context } }) => {
      if (!before && context.kind === "idle") rested(context.actor);
    });
    // It says nothing of a main that has taken another duty, which would then hold its slot for ever.
    runtime.onStep(sessionChart, ({ before, actor }) => {
      if (actor.active.has(idle) && !before?.active.has(idle) && dutyOf(actor) !== "coordinator") rested(actor.id);
    });
    towers.onDelivery(({ from, kind, text }) => {
      const unit = kind === "milestone" && units.ledBy(from.id);
      if (!unit || post.isFlooding(ownerOf(unit))) return;
      post.send("news", ownerOf(unit), { type: "milestone", unit: unit.id, text: oneLine(text, longestMilestone) });
    });
  }

  #open({ id, context }: Unit, { trustProjects, model }: Policy): void {
    const { runtime } = this.#core;
    const { units, towers, openings, checkouts } = this.#parts;
    const { label, worktree, folder, controllerName } = context;
    const resumes = runtime.actors.of(sessionChart, context.main);
    const from = { role: "peer", id: null, name: controllerName } as const;
    try {
      const opening = openings.open({
        ...{ workspace: worktree.repository, opener: towers.open(worktree.repository).id, headless: true },
        ...{ label, cwd: checkouts.startFolder(worktree, folder), byPolicy: { trusted: trustProjects } },
        ...(model && { model }),
        ...(resumes && { resumes }),
        request: resumes
          ? { from: theNet, text: resumedText }
          : { from, text: units.textsOf(id).request, note: taskNote(worktree.branch) },
      });
      units.tell(id, { type: "opening", opening: opening.id });
    } catch (error) {
      units.tell(id, { type: "openingFailed", reason: reasonOf(error) });
    }
  }

  #isAtRest({ context: { main } }: Unit): boolean {
    const { runtime, mail } = this.#core;
    const isIdle = runtime.actors.get(main ?? "")?.active.has(idle) ?? false;
    return isIdle && !mail.inbox(main ?? "").some(({ wakes }) => wakes);
  }

  /** From its tower, or from a claim that it waits for. Either wakes it. */
  #expectsAnswer({ context: { main } }: Unit): boolean {
    const claims = this.#core.runtime.actors.living(claimChart, claimGroup.waiting);
    return (
      this.#parts.towers.ledger.owedTo(main ?? "").length > 0 || claims.some(({ context }) => context.holder === main)
    );
  }

  #leftovers({ context: { main, worktree } }: Unit): Promise<string[]> {
    const children = main ? this.#parts.subagents.everyChildOf(main) : [];
    const others = children.flatMap(({ context }) => context.worktree ?? []);
    // Its branch can be pushed also if its main has broken the worktree.
    return this.#parts.checkouts.leftovers(worktree, others).catch(() => ["its worktree, which git cannot read"]);
  }

  async #endAgents({ id }: Unit): Promise<void> {
    const { runtime } = this.#core;
    const { actors, transaction } = runtime;
    const { opening, main } = (this.#parts.units.of(id) as Unit).context;
    const isUnderWay = (): boolean => {
      const { ended, active } = actors.get(opening ?? "") ?? {};
      return ended === false && !active?.has("open");
    };
    if (isUnderWay()) transaction.atomically(() => runtime.tell(openingChart, opening ?? "", { type: "cancel" }));
    await until(runtime, () => !isUnderWay(), timeLimit(runtime.clock, endingMs));
    // Its main may have joined in the very step in which it was stopped.
    await this.endMain(runtime.actors.of(openingChart, opening)?.context.session ?? main ?? "");
  }
}
