import type { Sender } from "../../machines/message.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Runtime } from "../runtime/runtime.ts";

/** A reply that a tower or the head owes. */
export interface Debt {
  /** The id of the message that asked. */
  id: string;
  debtor: string;
  creditor: Sender;
  gist: string;
  /** For the head's instruction: the mains whose report the answer waits for. */
  waitsFor: string[];
}

/** A main whose milestones wake its tower. */
export interface Awaited {
  tower: string;
  main: string;
  /** An opened main is awaited until it ends; one that was handed work, until it reports. */
  opened: boolean;
  peer: string | null;
}

/** Who waits for whom. */
export class Ledger {
  readonly #debts: Collection<Debt>;
  readonly #awaited: Collection<Awaited>;

  constructor(runtime: Runtime) {
    this.#debts = runtime.collection("tower-debt");
    this.#awaited = runtime.collection("tower-awaited");
  }

  owe(debt: Debt): void {
    this.#debts.put(debt.id, debt, debt.debtor);
  }

  debt(id: string): Debt | undefined {
    return this.#debts.get(id);
  }

  debtsOf(debtor: string): Debt[] {
    return this.#debts.list(debtor);
  }

  owedTo(creditor: string): Debt[] {
    return this.#debts.list().filter((debt) => debt.creditor.id === creditor);
  }

  clear(id: string): void {
    this.#debts.delete(id);
  }

  awaited(tower: string, main: string): Awaited | undefined {
    return this.#awaited.get(`${tower}/${main}`);
  }

  awaiting(main: string): Awaited[] {
    return this.#awaited.list(main);
  }

  /** `debts` are the instructions whose answers now wait for this main. */
  await({ tower, main, opened, peer }: Awaited, debts: readonly Debt[]): void {
    const before = this.awaited(tower, main);
    const awaited = { tower, main, opened: opened || (before?.opened ?? false), peer: peer ?? before?.peer ?? null };
    this.#awaited.put(`${tower}/${main}`, awaited, main);
    for (const debt of debts) this.owe({ ...debt, waitsFor: [...new Set([...debt.waitsFor, main])] });
  }

  stopAwaiting(tower: string, main: string): void {
    this.#awaited.delete(`${tower}/${main}`);
  }

  /** A run has news of this main before it, so the answers that waited for that are due. */
  heardOf(tower: string, main: string): void {
    for (const debt of this.debtsOf(tower)) {
      if (debt.waitsFor.includes(main)) this.owe({ ...debt, waitsFor: debt.waitsFor.filter((id) => id !== main) });
    }
  }
}
