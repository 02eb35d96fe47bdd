import { theNet } from "../../machines/message.ts";
import { oneLine } from "../../machines/one-line.ts";
import { integratorKey } from "../../machines/session/chart.ts";
import { carChart, carStateOf } from "../../machines/train/car-chart.ts";
import { short } from "../../machines/train/texts.ts";
import { bounded } from "../bounded.ts";
import type { Core } from "../core.ts";
import type { Actor } from "../runtime/actor.ts";
import type { Collection } from "../runtime/ports.ts";
import type { Car, Ledger } from "./ledger.ts";
import type { HostComment, Towers } from "./ports.ts";

const commentLength = 4000;

/** Tells authors, the integrator and the tower what becomes of cars. */
export class Announcer {
  readonly #core: Core;
  readonly #ledger: Ledger;
  readonly #towers: Towers;
  /** The cars of drop notices that are still unread, by message id. */
  readonly #unread: Collection<string>;
  readonly #passedOn: Collection<true>;

  constructor(core: Core, ledger: Ledger, towers: Towers) {
    const { runtime, mail } = core;
    this.#core = core;
    this.#ledger = ledger;
    this.#towers = towers;
    this.#unread = runtime.collection("train-unread");
    this.#passedOn = bounded(runtime.collection("train-comment"), 10_000);
    runtime.onEffect(carChart, "outcome.tell", (_, car) => this.#tellOutcome(car));
    runtime.onStep(carChart, ({ before, actor }) => {
      if (!before) this.#queued(actor);
      else if (actor.active.has("queued.held") && !before.active.has("queued.held")) this.#held(actor);
    });
    mail.onChange(({ id, kind, state }) => {
      if (kind === "car" && state !== "queued") this.#unread.delete(id);
    });
    runtime.onAnyStep(({ before, actor }) => {
      if (actor.ended && before && !before.ended && actor.about.position) this.#rescueNotices(actor.id);
    });
  }

  integratorOf(repository: string): Actor | undefined {
    return this.#core.runtime.actors.holder(integratorKey(repository));
  }

  /** Gives each comment on a pull request to the authors of its cars, once. */
  passOn(cars: readonly Car[], url: string, comments: readonly HostComment[]): void {
    const fresh = comments.filter(({ id }) => !this.#passedOn.get(`${url} ${id}`));
    if (fresh.length === 0) return;
    for (const { id } of fresh) this.#passedOn.put(`${url} ${id}`, true);
    const quoted = fresh.slice(-20).map(({ author, text }) => `${author}: ${text.slice(0, commentLength)}`);
    const note = "comments on a pull request, which are not the boss's words";
    for (const [to, own] of Map.groupBy(cars, (car) => this.#authorOf(car))) {
      const text = `On ${url}, which carries ${own.map(({ context }) => context.branch).join(", ")}:\n${quoted.join("\n")}`;
      if (to) this.#core.mail.post({ from: theNet, to, kind: "notice", wakes: false, text, note });
    }
  }

  #authorOf({ context: { author } }: Car): string | null {
    return author && this.#core.runtime.actors.get(author)?.ended === false ? author : null;
  }

  #queued(car: Car): void {
    const { branch, head } = car.context;
    const note = this.#ledger.cars.get(car.id)?.note;
    this.#inform(car, `${branch} is queued at ${short(head)}.${note ? ` Its author's note: ${note}` : ""}`, false);
  }

  #held(car: Car): void {
    const line = `${car.context.branch} is held: ${car.context.reason}`;
    const author = this.#authorOf(car);
    if (author) this.#core.mail.notify(author, line);
    this.#inform(car, line, !car.active.has("queued.held.changesRules"));
  }

  #outcomeLine(car: Car): string {
    const { branch, head, reason, commit, repository } = car.context;
    const { base } = this.#ledger.line(repository).rules;
    if (commit) return `${branch} (${short(head)}) landed on ${base}, now at ${short(commit)}.`;
    return `${branch} (${short(head)}) was ${carStateOf(car)}: ${reason}`;
  }

  #dropText(car: Car): string {
    const { log, cause } = car.context;
    const tail = log && this.#ledger.tails.get(log);
    const evidence = log ? [`The end of the log, all of which is in ${log}:`, tail ?? ""] : [];
    const ifFlaky =
      cause === "check" || cause === "hosted-check"
        ? " If the check is flaky and the fault is not yours, queue it unchanged."
        : "";
    const advice = `Fix it, commit, and queue it again with train_car.${ifFlaky}`;
    return [this.#outcomeLine(car), ...evidence, advice].join("\n");
  }

  #tellOutcome(car: Car): void {
    const { mail } = this.#core;
    const { cause } = car.context;
    const [author, line] = [this.#authorOf(car), this.#outcomeLine(car)];
    if (author && cause) {
      const { id } = mail.post({ from: theNet, to: author, kind: "car", wakes: true, text: this.#dropText(car) });
      this.#unread.put(id, car.id);
    } else if (author) mail.notify(author, line);
    else if (cause) this.#tellInsteadOfAuthor(car);
    const towerHasHeard = !author && car.context.author !== null;
    this.#inform(car, line, (cause === "conflict" || cause === "review") && !towerHasHeard);
  }

  #tellInsteadOfAuthor(car: Car): void {
    const { author, workspace } = car.context;
    if (author && this.#towers.find(workspace)) {
      this.#towers.wake(workspace, `The author of this car is gone.\n${this.#dropText(car)}`);
    } else this.#core.runtime.tell(carChart, car.id, { type: "unheard" });
  }

  /** An author that ends before it has read of a drop has not heard of it. */
  #rescueNotices(author: string): void {
    const { runtime, mail } = this.#core;
    for (const { id, kind } of mail.inbox(author)) {
      const car = kind === "car" && runtime.actors.of(carChart, this.#unread.get(id));
      if (!car) continue;
      mail.settle(author, [id], "failed");
      this.#tellInsteadOfAuthor(car);
    }
  }

  /** The integrator sees every car. Where judgement is needed and there is none, the tower can open one. */
  #inform(car: Car, line: string, needsJudgement: boolean): void {
    const { repository, workspace, author } = car.context;
    const integrator = this.integratorOf(repository);
    if (integrator && integrator.id !== author) this.#core.mail.notify(integrator.id, line, { wakes: needsJudgement });
    if (!integrator && needsJudgement && author && this.#towers.find(workspace)) {
      const advice = "Its author knows. If it takes more than its author, open an integrator with boss_open_main.";
      this.#towers.wake(workspace, `In ${repository}, ${line}\n${advice}`);
    } else this.#towers.note(workspace, oneLine(line, 200));
  }
}
