import type { Msg, NatsConnection, Subscription } from "@nats-io/transport-node";
import { pack } from "../../link/crypto/packing.ts";
import type { Invite, Knock, Mail, Shout, Signal, StoredMail, TeamStore } from "../store.ts";
import type { Fellows } from "./fellows.ts";
import { FirstWins } from "./first-wins.ts";
import { decoded } from "./log.ts";
import { newsSubject, type Stream, type StreamKind } from "./stream.ts";
import { TeamInvites } from "./team-invites.ts";
import { TeamMail } from "./team-mail.ts";

/** News can be lost without a sign, as when two nodes lose each other for a moment. */
const refreshMs = 60_000;

export interface Cluster {
  connection: NatsConnection;
  streams: Record<StreamKind, Stream>;
  fellows: Fellows;
  spendToken(tokenHash: string, team: string): Promise<boolean>;
  closed(team: NatsTeamStore): void;
}

interface Relayed {
  relay: string;
  /** The length of the roster that it had. */
  roster: number;
  shout: Shout;
}

/** One subscription brings a team's shouts and the news of its three streams. The rest is a copy of their logs. */
export class NatsTeamStore implements TeamStore {
  readonly #team: string;
  readonly #cluster: Cluster;
  readonly #tell: (signal: Signal) => void;
  readonly #subscription: Subscription;
  readonly #refreshing: NodeJS.Timeout;
  readonly #roster: FirstWins;
  readonly #invites: TeamInvites;
  readonly #mail: TeamMail;
  /** The relay that each device was last heard through. */
  readonly #whereabouts = new Map<string, string>();
  #announced = 0;

  constructor(team: string, cluster: Cluster, tell: (signal: Signal) => void) {
    const { records, invites, mail } = cluster.streams;
    this.#team = team;
    this.#cluster = cluster;
    this.#tell = tell;
    this.#roster = new FirstWins(records, `${team}.roster`, () => this.#announce(this.#roster.values.length));
    this.#invites = new TeamInvites(team, invites, () => tell({ type: "invites" }));
    this.#mail = new TeamMail(team, mail, (to, { from, roster, items }, isNews) => {
      this.#announce(roster);
      tell({ type: "mail", from, to, count: isNews ? items.length : 0 });
    });
    this.#subscription = cluster.connection.subscribe(newsSubject("*", `${team}.*`), {
      callback: (error, message) => void (error || this.#hear(message)),
    });
    this.#refreshing = setInterval(() => this.refresh(), refreshMs * (0.5 + Math.random() / 2));
  }

  async found(tokenHash: string, entry: Buffer): Promise<boolean> {
    if ((await this.roster(0)).length > 0) return false;
    return (await this.#cluster.spendToken(tokenHash, this.#team)) && this.append(0, entry);
  }

  async roster(from: number): Promise<Buffer[]> {
    await this.#roster.log.catchUp();
    return this.#roster.values.slice(from);
  }

  async append(index: number, entry: Buffer): Promise<boolean> {
    return (await this.#roster.claim(index, entry))?.equals(entry) ?? false;
  }

  addInvite(invite: Omit<Invite, "knock">): Promise<void> {
    return this.#invites.log.append({ type: "add", invite });
  }

  invites(now: number): Promise<Invite[]> {
    return this.#invites.list(now);
  }

  claimInvite(slot: string, knock: Knock, now: number): Promise<boolean> {
    return this.#invites.claim(slot, knock, now);
  }

  endInvite(slot: string): Promise<void> {
    return this.#invites.log.append({ type: "end", slot });
  }

  putMail(mail: Mail, mostBytes: number): Promise<boolean> {
    return this.#mail.put(mail, this.#roster.values.length, mostBytes);
  }

  mail(to: string, after: number, now: number): Promise<StoredMail[]> {
    return this.#mail.of(to).read(after, now);
  }

  takeMail(to: string, cursors: readonly number[]): Promise<void> {
    return this.#mail.of(to).take(cursors);
  }

  dropMail(device: string): Promise<void> {
    return this.#mail.drop(device);
  }

  shout(shout: Shout): void {
    const { connection, fellows } = this.#cluster;
    const relayed: Relayed = { relay: fellows.id, roster: this.#roster.values.length, shout };
    if (!connection.isClosed()) connection.publish(newsSubject("shout", `${this.#team}.all`), pack(relayed));
    this.#pass(relayed);
  }

  close(): void {
    clearInterval(this.#refreshing);
    this.#subscription.unsubscribe();
    this.#cluster.closed(this);
  }

  /** Makes up for lost news. What fails now is tried again by the next. */
  refresh(kind?: StreamKind): void {
    void Promise.allSettled([
      (kind ?? "records") === "records" && this.#roster.log.catchUp(),
      (kind ?? "invites") === "invites" && this.#invites.log.catchUp(),
      (kind ?? "mail") === "mail" && this.#mail.refresh(),
    ]);
  }

  sweep(now: number): Promise<void> {
    this.#invites.sweep(now);
    return this.#mail.sweep(now);
  }

  giveUpOn(relay: string): void {
    for (const [device, through] of this.#whereabouts) {
      if (through === relay) this.#pass({ relay, roster: 0, shout: { type: "gone", device } });
    }
  }

  #hear({ subject, headers, data }: Msg): void {
    const [, , kind, , leaf = ""] = subject.split(".");
    if (kind === "shout") {
      const relayed = decoded<Relayed>(data);
      this.#cluster.fellows.heard(relayed.relay);
      this.#pass(relayed);
      return;
    }
    const log = kind === "mail" ? this.#mail.of(leaf).log : kind === "invites" ? this.#invites.log : this.#roster.log;
    log.hear({ seq: Number(headers?.get("Nats-Sequence")), data }, Number(headers?.get("Nats-Last-Sequence")));
  }

  #pass({ relay, roster, shout }: Relayed): void {
    if (shout.type !== "gone") this.#whereabouts.set(shout.type === "live" ? shout.from : shout.device, relay);
    // A farewell from the relay that it has left since is no news.
    else if ((this.#whereabouts.get(shout.device) ?? relay) !== relay) return;
    else this.#whereabouts.delete(shout.device);
    this.#announce(roster);
    this.#tell(shout);
  }

  /** Mail and shouts take other ways through the cluster than roster entries do, and may overtake them. */
  #announce(roster: number): void {
    if (roster <= this.#announced) return;
    this.#announced = roster;
    this.#tell({ type: "roster" });
  }
}
