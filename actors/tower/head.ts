import { theNet } from "../../machines/message.ts";
import { headChart } from "../../machines/tower/chart.ts";
import { type InstructionContext, instructionChart, instructionKey } from "../../machines/tower/instruction.ts";
import type { InstructionView } from "../../machines/tower/views.ts";
import type { Draft } from "../mail/mail.ts";
import type { Actor } from "../runtime/actor.ts";
import { newId } from "../runtime/new-id.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Desk, Run } from "./ports.ts";
import type { Towers } from "./towers.ts";

type Instruction = Actor<InstructionContext>;

interface Paper {
  id: string;
  at: number;
  text: string;
  boss: readonly string[];
  answer: Draft | null;
}

const papersKept = 1000;
const papersShown = 20;

/** The instructions that the head hands on. Their answers are held, and reach it a round at a time. */
export class Head {
  readonly #runtime: Runtime;
  readonly #towers: Towers;
  readonly #papers: Collection<Paper>;

  constructor(runtime: Runtime, towers: Towers) {
    this.#runtime = runtime;
    this.#towers = towers;
    this.#papers = runtime.collection("instruction");
    // Told to the head and taken up in its step, so that no instruction is entered twice.
    runtime.onEffect(instructionChart, "round.check", (_, { context }) =>
      towers.tell(context.head, { type: "gather" }),
    );
    runtime.onEffect(headChart, "answers.gather", () => this.#returnAnswers());
    runtime.onStep(instructionChart, ({ before, actor }) => {
      if (before?.ended === actor.ended) return;
      towers.tell(actor.context.head, { type: "handed", open: this.open().length });
    });
  }

  open(): Instruction[] {
    return this.#runtime.actors.living(instructionChart);
  }

  track(run: Run, tower: Desk, message: string, text: string): void {
    const id = newId("i");
    const { desk: head, boss } = run.context;
    this.#papers.put(id, { id, at: this.#runtime.clock.now(), text, boss, answer: null });
    this.#papers.trim(papersKept);
    const input = { head, tower: tower.id, towerName: tower.context.name, message, round: run.id };
    this.#runtime.create(instructionChart, id, input);
  }

  received(message: string): void {
    const instruction = this.#openFor(message);
    if (instruction) this.#runtime.tell(instructionChart, instruction.id, { type: "received" });
  }

  /** False if the message is no open instruction, so that the answer must travel by itself. */
  answered(message: string, answer: Draft): boolean {
    return this.#close(message, answer, "answered");
  }

  failed(message: string, text: string): void {
    const to = this.#towers.head()?.id ?? "";
    this.#close(message, { from: theNet, to, kind: "notice", wakes: true, text }, "failed");
  }

  views(): InstructionView[] {
    return this.#papers.latest(papersShown).flatMap(({ id, at, text, boss, answer }) => {
      const instruction = this.#runtime.actors.of(instructionChart, id);
      if (!instruction) return [];
      const openState = instruction.active.has("open.received") ? "received" : "waiting";
      return {
        id,
        at,
        tower: instruction.context.towerName,
        state: answer ? (answer.from.role === "net" ? "failed" : "answered") : openState,
        text,
        boss: boss.flatMap((message) => this.#towers.conversations.words(message)?.text ?? []),
        answer: answer?.text ?? null,
      };
    });
  }

  #openFor(message: string): Instruction | undefined {
    const { actors } = this.#runtime;
    const instruction = actors.of(instructionChart, actors.holder(instructionKey(message))?.id);
    return instruction?.active.has("open") ? instruction : undefined;
  }

  #close(message: string, answer: Draft, type: "answered" | "failed"): boolean {
    const instruction = this.#openFor(message);
    const paper = instruction && this.#papers.get(instruction.id);
    if (!paper) return false;
    this.#papers.put(paper.id, { ...paper, answer });
    this.#runtime.tell(instructionChart, paper.id, { type });
    return true;
  }

  /** A round is over when the head has handed on all of it, and each tower has answered or is overdue. */
  #returnAnswers(): void {
    const head = this.#towers.head();
    for (const [round, instructions] of Map.groupBy(this.open(), ({ context }) => context.round)) {
      const unanswered = instructions.filter(({ active }) => active.has("open"));
      if (!head || head.context.run === round || unanswered.some(({ context }) => !context.overdue)) continue;
      for (const { id } of instructions.filter(({ active }) => !active.has("open"))) {
        const answer = this.#papers.get(id)?.answer;
        this.#runtime.ask(instructionChart, id, { type: "returned" });
        if (answer) this.#towers.deliver(answer);
      }
      for (const { id, context } of unanswered) {
        if (context.reported) continue;
        this.#runtime.ask(instructionChart, id, { type: "reported" });
        const text = `${context.towerName} has not answered ${context.message} yet. Its answer will come by itself.`;
        this.#towers.deliver({ from: theNet, to: head.id, kind: "notice", wakes: true, text });
      }
    }
  }
}
