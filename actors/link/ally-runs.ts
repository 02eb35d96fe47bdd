import { folderOf } from "../../machines/hosts/workspace.ts";
import { isQuestion, type Letter } from "../../machines/link/letter.ts";
import { allyRuns } from "../../machines/link/limits.ts";
import { shelteredArgs } from "../../machines/link/prompts.ts";
import { teammateChart, teammateId } from "../../machines/link/teammate.ts";
import { runChart } from "../../machines/tower/run-chart.ts";
import type { Subject } from "../core.ts";
import { groupOf } from "../runtime/registry.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Desk, Run } from "../tower/ports.ts";
import type { Runs } from "../tower/runs.ts";
import type { Towers } from "../tower/towers.ts";
import { type Letters, lettersPerRun } from "./letters.ts";
import type { Address, Contact, Contacts } from "./ports.ts";
import type { Teammates } from "./teammates.ts";

/** In characters. The first letter goes in whatever its size. */
const textPerRun = 64 * 1024;

export interface AllyParts {
  contacts: Contacts;
  teammates: Teammates;
  letters: Letters;
  towers: Towers;
  runs: Runs;
  runsPerHour: number;
}

const isUnread = ({ state }: Letter): boolean => state === "received";
const canShareRun = (a: Letter, b: Letter): boolean => a.team === b.team && a.asker === b.asker;

/** Turns each teammate's waiting letters into runs, one after another, and tells it how they ended. */
export class AllyRuns implements Subject {
  readonly #runtime: Runtime;
  readonly #parts: AllyParts;

  constructor(runtime: Runtime, parts: AllyParts) {
    const { contacts, letters } = parts;
    this.#runtime = runtime;
    this.#parts = parts;
    letters.onWaiting((letter) => {
      const isResting = runtime.actors.get(teammateId(letter.device))?.active.has("known.work.resting");
      if (isResting) letters.report([letter], "received", "resting");
      else this.#due(letter.device);
    });
    runtime.onEffect(teammateChart, "letters.look", (_, { context: { device } }) => {
      if (letters.waiting(device).length > 0) this.#due(device);
    });
    runtime.onEffect(teammateChart, "rest.tell", (_, { context: { device } }) =>
      letters.report(letters.waiting(device), "received", "resting"),
    );
    runtime.onEffect(teammateChart, "run.start", (_, { context }) => this.#start(context.device));
    runtime.onStep(runChart, ({ actor, event }) => {
      if (event.type === "turn" && actor.context.kind === "ally") this.markRead(actor.id);
    });
    runtime.onStep(teammateChart, ({ actor: { context }, event }) => {
      if (event.type === "trust") this.#shelter(context.device);
    });
    contacts.onChange((parted) => {
      for (const address of parted) this.#turnAway(address);
    });
  }

  /** `link.trust` may have been lowered while the server was down. */
  start(): void {
    for (const { context } of this.#runtime.actors.living(teammateChart)) this.#shelter(context.device);
  }

  /** The teammate that a run serves. Undefined once the two have parted. */
  senderOf({ id }: Run): Contact | undefined {
    const [first] = this.#parts.letters.ofRun(id);
    return first && this.#contactAt(first);
  }

  /** A run's letters, with those that have come while its pi started. */
  gather(run: Run): Letter[] {
    const { letters } = this.#parts;
    const taken = letters.ofRun(run.id);
    let length = taken.reduce((sum, letter) => sum + letters.textOf(letter).length, 0);
    for (const next of letters.waiting(run.context.subject ?? "")) {
      length += letters.textOf(next).length;
      if (!taken[0] || !canShareRun(taken[0], next) || taken.length === lettersPerRun || length > textPerRun) break;
      taken.push(next);
    }
    letters.place(taken, { run: run.id });
    return taken;
  }

  /** Its model has acted on them, so they are in its session. */
  markRead(run: string): void {
    const { letters } = this.#parts;
    letters.report(letters.ofRun(run).filter(isUnread), "delivered");
  }

  unanswered({ id }: Run): Letter[] {
    return this.#parts.letters.ofRun(id).filter((letter) => isQuestion(letter) && letter.state !== "answered");
  }

  settle(run: Run): void {
    const { letters, towers } = this.#parts;
    const { outcome, reason, workspace, peer, subject } = run.context;
    const own = letters.ofRun(run.id);
    if (outcome === "interrupted" && own.every(isUnread) && this.senderOf(run)) letters.place(own, "waiting");
    else {
      const lost = own.filter((letter) => (isQuestion(letter) ? letter.state !== "answered" : isUnread(letter)));
      letters.report(lost, "failed", "unanswered");
      letters.place(own, "done");
      const line = `a run for ${own.map(({ id }) => id).join(", ")} from teammate ${JSON.stringify(peer)}`;
      if (own.length > 0) towers.note(workspace ?? "", "peer", `${line}: ${reason ?? outcome}`);
    }
    this.#runtime.tell(teammateChart, teammateId(subject ?? ""), { type: "runEnded" });
  }

  #due(device: string): void {
    const facts = { now: this.#runtime.clock.now(), runsPerHour: this.#parts.runsPerHour };
    this.#runtime.tell(teammateChart, teammateId(device), { type: "due", facts });
  }

  #start(device: string): void {
    const { letters, teammates, runs } = this.#parts;
    const [first] = letters.waiting(device);
    const sender = first && this.#contactAt(first);
    if (!first || !sender) throw new Error(`no letter of a teammate ${device} waits`);
    const run = runs.request(this.#towerFor(first, sender.folder), {
      kind: "ally",
      subject: device,
      peer: sender.name,
      cwd: sender.folder,
      maxTurns: allyRuns.turns,
      args: teammates.trustOf(device) === "dispatch" ? [] : shelteredArgs,
    });
    letters.place([first], { run: run.id });
  }

  /** The tower that asked, else the one where the project's agents are. */
  #towerFor({ asker }: Letter, folder: string): Desk {
    const { towers } = this.#parts;
    const places = towers.workspaces().filter((workspace) => folderOf(workspace) === folder);
    const manned = places.find((workspace) => this.#hasMain(workspace));
    return towers.open(towers.desk(asker)?.context.workspace ?? manned ?? places[0] ?? folder);
  }

  #hasMain(workspace: string): boolean {
    return this.#runtime.actors.group(groupOf.workspace(workspace)).some(({ about }) => about.position === "main");
  }

  /** A pi that is started with the user's context files cannot unload them, so its letters get another. */
  #shelter(device: string): void {
    const { teammates, letters } = this.#parts;
    if (teammates.trustOf(device) === "dispatch") return;
    for (const run of this.#runsOf(device)) {
      const isSheltered = shelteredArgs.every((arg) => run.context.args.includes(arg));
      if (!isSheltered && letters.ofRun(run.id).every(isUnread)) this.#interrupt(run);
    }
  }

  #turnAway({ team, device }: Address): void {
    const { letters } = this.#parts;
    letters.giveUpOn({ team, device });
    const waiting = letters.waiting(device).filter((letter) => letter.team === team);
    letters.report(waiting, "failed", "parted");
    letters.place(waiting, "done");
    for (const run of this.#runsOf(device)) if (letters.ofRun(run.id)[0]?.team === team) this.#interrupt(run);
  }

  #interrupt({ id }: Run): void {
    this.#runtime.tell(runChart, id, { type: "interrupt", by: "stop" });
  }

  #runsOf(device: string): Run[] {
    const living = this.#runtime.actors.living(runChart);
    return living.filter(({ context }) => context.kind === "ally" && context.subject === device) as Run[];
  }

  #contactAt({ team, device }: Address): Contact | undefined {
    return this.#parts.contacts.all().find((contact) => contact.team === team && contact.device === device);
  }
}
