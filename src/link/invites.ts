import type { Actor } from "../../actors/runtime/actor.ts";
import { newId } from "../../actors/runtime/new-id.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import { groupOf } from "../../actors/runtime/registry.ts";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { until } from "../../actors/runtime/until.ts";
import { type InviteContext, inviteChart } from "../../machines/link/invite.ts";
import { inviteMs } from "../../machines/link/limits.ts";
import { teamChart } from "../../machines/link/team.ts";
import type { InviteView, JoinRequest } from "../../machines/link/views.ts";
import { Refusal } from "../../machines/refusal.ts";
import {
  amongDecoys,
  type Invitation,
  invitationText,
  type Knock,
  newSecret,
  openKnock,
  slotOf,
} from "./crypto/invitation.ts";
import type { Device } from "./device.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

type Invite = Actor<InviteContext>;

/** What must stay out of the journal. Bytes are in base64. */
interface InviteSecrets {
  secret: string;
  knock?: { sealed: string; choices: string[] };
}

const admittingMs = 18_000;

/** The inviter's side of a join. */
export class Invites {
  readonly #runtime: Runtime;
  readonly #device: Device;
  readonly #teams: Teams;
  readonly #secrets: Collection<InviteSecrets>;

  constructor(runtime: Runtime, device: Device, teams: Teams) {
    this.#runtime = runtime;
    this.#device = device;
    this.#teams = teams;
    this.#secrets = runtime.collection("link-invite");
    teams.news.on("knock", (team, slot, sealed) => runtime.transaction.insist(() => this.#knocked(team, slot, sealed)));
    teams.news.on("members", (team) => team.actor.active.has("in.role.admin") || this.cancel(team));
    runtime.onJob(inviteChart, "joiner.admit", async (_, invite) => {
      await this.#admit(invite);
      return { type: "admitted" as const };
    });
    runtime.onEffect(inviteChart, "invite.close", (_, invite) => {
      this.#secrets.delete(invite.id);
      runtime.transaction.afterCommit(() => this.#withdraw(this.#teamOf(invite), invite.context.slot));
    });
  }

  async make(team: Team, pinned: string | null): Promise<InviteView> {
    this.#runtime.ask(teamChart, team.actorId, { type: "manage", act: "invite" });
    if (pinned && team.roster.members.has(pinned))
      throw new Refusal("in-team", `${team.nameOf(pinned)} is in the team already.`);
    await team.whenOnline();
    const secret = newSecret().toString("base64");
    const slot = slotOf(this.#invitationOf(team, secret));
    const expiresAt = Date.now() + inviteMs;
    await team.line.request({ type: "invite", slot });
    const invite = this.#runtime.transaction.atomically(() => {
      const id = newId("join");
      this.#secrets.put(id, { secret });
      return this.#runtime.create(inviteChart, id, {
        parent: team.actorId,
        teamName: team.names.team,
        slot,
        expiresAt,
        pinned,
      });
    });
    return this.#viewOf(team, invite);
  }

  /** The newest that nobody has used. */
  show(teams: readonly Team[]): Promise<InviteView> {
    const open = teams.flatMap((team) => this.#inState(team, "valid.open").map((invite) => ({ team, invite })));
    const [newest] = open.sort((a, b) => b.invite.createdAt - a.invite.createdAt);
    if (!newest) throw new Refusal("no-invite", "no invite is open. Make one with: sb link invite");
    return this.#viewOf(newest.team, newest.invite);
  }

  cancel(team: Team): number {
    const valid = this.#inState(team, "valid");
    for (const { id } of valid) this.#runtime.tell(inviteChart, id, { type: "cancel" });
    return valid.length;
  }

  expiries(team: Team): number[] {
    return this.#inState(team, "valid.open").map(({ context }) => context.expiresAt);
  }

  requests(team: Team): JoinRequest[] {
    return this.#inState(team, "valid.knocked").flatMap(({ id, context: { joiner, expiresAt } }) => {
      const choices = this.#secrets.get(id)?.knock?.choices ?? [];
      return joiner ? [{ id, team: team.id, ...joiner, choices, expiresAt }] : [];
    });
  }

  async approve(id: string, words: string): Promise<Team> {
    const runtime = this.#runtime;
    const now = (): Invite | undefined => runtime.actors.of(inviteChart, id);
    const invite = now();
    const team = invite && this.#teamOf(invite);
    if (!invite || !team) throw new Refusal("no-request", `no join has the id ${id}. See: sb link requests`);
    const right =
      this.#knockOf(team, invite)?.words ===
      words
        .toLowerCase()
        .match(/[a-z]+/g)
        ?.join(" ");
    runtime.ask(inviteChart, id, { type: "pick", facts: { right, online: team.online } });
    await until(runtime, () => now()?.ended === true, AbortSignal.timeout(admittingMs));
    if (now()?.active.has("ended.used")) return team;
    throw new Refusal("not-admitted", `it is not in: ${now()?.context.failure ?? "the relay has not answered yet"}`);
  }

  #knocked(team: Team, slot: string, sealed: Buffer): void {
    const invite = this.#of(team).find(({ context }) => context.slot === slot);
    const secrets = invite && this.#secrets.get(invite.id);
    if (!invite) this.#withdraw(team, slot);
    if (!invite || !secrets || secrets.knock) return;
    const knock = openKnock(this.#invitationOf(team, secrets.secret), this.#device.identity, sealed);
    if (knock) {
      const choices = amongDecoys(knock.words);
      this.#secrets.put(invite.id, { ...secrets, knock: { sealed: sealed.toString("base64"), choices } });
    } else team.alarm("bad-knock");
    const { pinned } = invite.context;
    if (knock && pinned && knock.device !== pinned) team.alarm("other-device");
    const joiner = knock && { device: knock.device, name: knock.name };
    this.#runtime.tell(inviteChart, invite.id, { type: "knock", joiner });
  }

  async #admit(invite: Invite): Promise<void> {
    // After a restart this runs before the teams are connected.
    await Promise.resolve();
    const team = this.#teamOf(invite);
    const knock = team && this.#knockOf(team, invite);
    if (!team || !knock) throw new Error("this computer has left the team");
    await team.whenOnline();
    const { slot, pinned } = invite.context;
    if (team.roster.members.get(knock.device)?.slot === slot) return;
    // Names address devices, so a joiner cannot take one that is in use.
    const isTaken = Object.values(team.names.devices).some((name) => name.toLowerCase() === knock.name.toLowerCase());
    const name = isTaken ? `${knock.name.slice(0, 50).toWellFormed()}-${knock.device.slice(0, 6)}` : knock.name;
    await team.change({ type: "add", keys: knock.keys, slot, asBox: pinned !== null }, { [knock.device]: name });
  }

  /** If this fails, the relay shows the knock again on the next connection, or lets the invite expire. */
  #withdraw(team: Team | undefined, slot: string): void {
    if (team?.online) team.line.request({ type: "uninvite", slot }).catch(() => {});
  }

  #knockOf(team: Team, { id }: Invite): Knock | null {
    const { secret = "", knock } = this.#secrets.get(id) ?? {};
    if (!knock) return null;
    return openKnock(this.#invitationOf(team, secret), this.#device.identity, Buffer.from(knock.sealed, "base64"));
  }

  #invitationOf(team: Team, secret: string): Invitation {
    const inviter = this.#device.identity.keys.box;
    return { relay: team.actor.context.relay, team: team.id, secret: Buffer.from(secret, "base64"), inviter };
  }

  async #viewOf(team: Team, { id, context }: Invite): Promise<InviteView> {
    const invitation = this.#invitationOf(team, this.#secrets.get(id)?.secret ?? "");
    const invite = invitationText(context.pinned ? { ...invitation, isPinned: true } : invitation);
    const { default: qrcode } = await import("qrcode");
    const color = { dark: "#ffffff", light: "#000000" };
    const qr = await qrcode.toString(invite, { type: "utf8", errorCorrectionLevel: "L", margin: 2, color });
    return { invite, team: team.id, expiresAt: context.expiresAt, pinned: context.pinned, qr };
  }

  #teamOf({ context }: Invite): Team | undefined {
    return this.#teams.list().find(({ actorId }) => actorId === context.parent);
  }

  #of(team: Team): Invite[] {
    return this.#runtime.actors.living(inviteChart, groupOf.parent(team.actorId));
  }

  #inState(team: Team, state: string): Invite[] {
    return this.#of(team).filter(({ active }) => active.has(state));
  }
}
