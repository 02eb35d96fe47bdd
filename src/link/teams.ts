import { EventEmitter } from "node:events";
import { basename } from "node:path";
import type { Subject } from "../../actors/core.ts";
import type { Address, Contact, Contacts } from "../../actors/link/ports.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { until } from "../../actors/runtime/until.ts";
import { covers } from "../../machines/claims/resource.ts";
import { type TeamContext, type TeamInput, teamChart } from "../../machines/link/team.ts";
import { Refusal } from "../../machines/refusal.ts";
import { nameField } from "../protocol/fields.ts";
import { type Invitation, makeKnock, slotOf } from "./crypto/invitation.ts";
import type { Change } from "./crypto/roster.ts";
import { foundingEntry } from "./crypto/roster-entries.ts";
import type { Device } from "./device.ts";
import { checkRelays } from "./relay-check.ts";
import { relayList } from "./relay-origin.ts";
import { type Entrance, Team, type TeamNews } from "./team.ts";

const enteringMs = 12_000;
/** A relay that can be reached is worth a longer wait. */
const farewellMs = { offline: 3000, online: 12_000 };

const nameOfFolder = (folder: string): string => nameField.safeParse(basename(folder)).data ?? "project";

/** The teams that this computer is in, or on its way into or out of. */
export class Teams implements Subject, Contacts {
  /** Its listeners are added once, while wiring, and there are more than the ten that Node takes for a leak. */
  readonly news = new EventEmitter<TeamNews>().setMaxListeners(30);
  readonly #runtime: Runtime;
  readonly #device: Device;
  readonly #entries: Collection<string>;
  readonly #entrances: Collection<Entrance>;
  /** By the id that the roster proves. */
  readonly #teams = new Map<string, Team>();

  constructor(runtime: Runtime, device: Device) {
    this.#runtime = runtime;
    this.#device = device;
    this.#entries = runtime.collection("link-roster");
    this.#entrances = runtime.collection("link-entrance");
    runtime.onEffect(teamChart, "team.drop", (_, actor) => this.#drop(actor));
    runtime.onStep(teamChart, ({ before, actor }) => {
      const team = this.get(actor.context.team);
      if (team && before?.active.has("in") && !actor.active.has("in")) this.news.emit("members", team, team.others);
    });
    this.news.on("online", (team) => this.#tidy(team));
    this.news.on("members", (team) => runtime.transaction.afterCommit(() => this.#tidy(team)));
  }

  start(): void {
    for (const actor of this.#runtime.actors.living(teamChart)) {
      if (!actor.active.has("outside")) this.#connect(actor).tell({ type: "lineLost" });
    }
  }

  list(): Team[] {
    return [...this.#teams.values()];
  }

  get(id: string): Team | undefined {
    return this.#teams.get(id);
  }

  /** The team whose project holds a folder. Projects never overlap. */
  covering(folder: string): Team | undefined {
    return this.list().find((team) => team.isIn && covers(team.folder, folder));
  }

  contactsIn(team: Team): Contact[] {
    return team.isIn ? team.others.map((device) => this.contact(team, device)) : [];
  }

  contact(team: Team, device: string): Contact {
    return { team: team.id, device, name: team.nameOf(device), folder: team.folder };
  }

  all(): Contact[] {
    return this.list().flatMap((team) => this.contactsIn(team));
  }

  onChange(listener: (parted: Address[]) => void): void {
    this.news.on("members", (team, parted) => listener(parted.map((device) => ({ team: team.id, device }))));
  }

  wordsOf(team: Team): string | null {
    const entrance = this.#entrances.get(team.actorId);
    return entrance && "words" in entrance ? entrance.words : null;
  }

  async create(relay: string, folder: string, token: string, name = nameOfFolder(folder)): Promise<string> {
    await checkRelays(relay);
    const self = this.#device.identity;
    const { team, entry } = foundingEntry(self, { team: name, devices: { [self.id]: this.#device.name } });
    await this.#enter({ team, name, folder, relay, founder: true }, { token, entry: entry.toString("base64") });
    return team;
  }

  /** Returns the safety words. */
  async join(invitation: Invitation, folder: string): Promise<string> {
    const { team, relay } = invitation;
    const { sealed, words } = makeKnock(invitation, this.#device.identity, this.#device.name);
    const entrance = {
      slot: slotOf(invitation),
      sealed: sealed.toString("base64"),
      words: invitation.isPinned ? null : words,
    };
    await this.#enter({ team, name: nameOfFolder(folder), folder, relay, founder: false }, entrance);
    return words;
  }

  /** An admin's act. */
  async manage(team: Team, change: Change): Promise<void> {
    this.#runtime.ask(teamChart, team.actorId, { type: "manage", act: change.type });
    await team.change(change);
  }

  /** For the whole team, which is an admin's act, or only `here`, which needs no connection. */
  async move(team: Team, relays: string, here: boolean): Promise<void> {
    if (here) return team.moveTo(relays);
    this.#runtime.ask(teamChart, team.actorId, { type: "manage", act: "relays" });
    await team.whenOnline().catch(({ code, message }: Refusal) => {
      throw new Refusal(code, `${message} If it has moved, reach it first with --here.`);
    });
    await checkRelays(relays, team.line.store);
    await team.change({ type: "relays", relays });
  }

  /** Returns whether the others know of it by now. */
  async leave(team: Team, force: boolean): Promise<boolean> {
    const self = this.#device.identity.id;
    const roles = team.others.map((device) => team.roster.members.get(device)?.role);
    const lastAdmin = roles.length > 0 && !roles.includes("admin");
    this.#runtime.ask(teamChart, team.actorId, { type: "leave", force, facts: { lastAdmin } });
    team.line.hurry();
    const isOut = (ms: number): Promise<boolean> =>
      until(this.#runtime, () => team.actor.ended, AbortSignal.timeout(ms));
    if (!(await isOut(farewellMs.offline)) && team.online) await isOut(farewellMs.online);
    return !team.roster.members.has(self);
  }

  /** Commits before it connects, so that a crash cannot spend a token or an invite and forget the team. */
  async #enter(input: TeamInput, entrance: Entrance): Promise<void> {
    const runtime = this.#runtime;
    const id = newId("team");
    runtime.transaction.atomically(() => {
      this.#checkFree(input);
      const actor = runtime.create(teamChart, id, { ...input, relay: relayList(input.relay) });
      this.#entrances.put(id, entrance);
      runtime.transaction.afterCommit(() => this.#connect(actor));
    });
    await runtime.transaction.committed();
    const now = (): Actor<TeamContext> => runtime.actors.of(teamChart, id) as Actor<TeamContext>;
    const isAnswered = (): boolean => !now().active.has("entering.calling") && !now().active.has("entering.presented");
    if (!(await until(runtime, isAnswered, AbortSignal.timeout(enteringMs)))) {
      runtime.tell(teamChart, id, { type: "unreachable", reason: `the relay ${input.relay} does not answer` });
    }
    if (now().active.has("outside")) throw new Refusal("not-let-in", `${now().context.reason ?? "it was called off"}.`);
    if (!now().active.has("entering.unconfirmed")) return;
    const cause = `the relay gave no answer, and may have taken the ${input.founder ? "token" : "invite"}`;
    throw new Refusal("unconfirmed", `${cause}, so this computer keeps trying. See how it goes: sb link`);
  }

  #checkFree({ team, folder }: TeamInput): void {
    for (const { context, active } of this.#runtime.actors.living(teamChart)) {
      if (active.has("outside")) continue;
      const leave = `sb link leave ${context.team}${active.has("leaving") ? " --force" : ""}`;
      const remedy = active.has("entering.unconfirmed")
        ? `It goes on by itself once the relay answers. To give it up: ${leave}`
        : `Leave that first: ${leave}`;
      if (context.team === team) throw new Refusal("in-team", `this computer is in that team, or joins it. ${remedy}`);
      if (covers(context.folder, folder) || covers(folder, context.folder)) {
        throw new Refusal("folder-taken", `${context.folder} is the project of team ${context.name}. ${remedy}`);
      }
    }
  }

  #connect(actor: Actor<TeamContext>): Team {
    const stored = { entries: this.#entries, entrances: this.#entrances };
    const team = new Team(actor, { runtime: this.#runtime, self: this.#device.identity, news: this.news, ...stored });
    this.#teams.set(team.id, team);
    return team;
  }

  #drop({ id, context }: Actor<TeamContext>): void {
    this.#entrances.delete(id);
    for (let index = this.#entries.count(id) - 1; index >= 0; index--) this.#entries.delete(`${id}/${index}`);
    this.#runtime.transaction.afterCommit(() => {
      this.#teams.get(context.team)?.line.close();
      this.#teams.delete(context.team);
    });
  }

  /** Makes the roster change that is due. What fails is tried again on the next connection. */
  #tidy(team: Team): void {
    const { active } = team.actor;
    if (!team.online) return;
    if (active.has("leaving")) team.change({ type: "leave" }).catch(() => {});
    else if (team.roster.stale && active.has("in.role.admin")) team.change({ type: "rotate" }).catch(() => {});
  }
}
