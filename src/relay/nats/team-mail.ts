import { coalesced } from "../../../actors/coalesced.ts";
import { bytesIn } from "../frames.ts";
import type { Mail, MailItem } from "../store.ts";
import { type Bundle, Mailbox } from "./mailbox.ts";
import { messageBytes, type Stream } from "./stream.ts";

/** Leaves room for the names of a whole batch. */
const bundleBytes = messageBytes - 32 * 1024;
/** Each relay with a device of the team holds an index of them in memory. */
const mostEnvelopes = 100_000;

type Arrived = (to: string, bundle: Bundle, isNews: boolean) => void;

/** Parts that each fit one message. */
function partsOf(items: readonly MailItem[]): MailItem[][] {
  const parts: MailItem[][] = [];
  let room = -1;
  for (const item of items) {
    if (item.envelope.length > room) {
      parts.push([]);
      room = bundleBytes;
    }
    parts.at(-1)?.push(item);
    room -= item.envelope.length;
  }
  return parts;
}

/** A team's mailboxes, and the quota that they share. */
export class TeamMail {
  readonly #team: string;
  readonly #stream: Stream;
  readonly #arrived: Arrived;
  readonly #mailboxes = new Map<string, Mailbox>();
  #isAudited = false;
  /** What this relay is storing now. */
  #bytesUnderWay = 0;

  constructor(team: string, stream: Stream, arrived: Arrived) {
    this.#team = team;
    this.#stream = stream;
    this.#arrived = arrived;
  }

  of(to: string): Mailbox {
    let mailbox = this.#mailboxes.get(to);
    if (!mailbox) {
      mailbox = new Mailbox(this.#stream, `${this.#team}.${to}`, (...news) => this.#arrived(to, ...news));
      this.#mailboxes.set(to, mailbox);
    }
    return mailbox;
  }

  async put({ from, to, expiresAt, items }: Mail, roster: number, mostBytes: number): Promise<boolean> {
    if (!this.#isAudited) await this.#audit();
    const mailbox = this.of(to);
    const fresh = await mailbox.newAmong(from, items);
    if (fresh.length === 0) return true;
    if (!this.#fits(fresh, mostBytes)) await this.#audit();
    if (!this.#fits(fresh, mostBytes)) return false;
    this.#bytesUnderWay += bytesIn(fresh);
    try {
      // A second copy could reach its addressee, who would take it for the relay's replay. The sender repeats instead.
      for (const part of partsOf(fresh)) {
        await mailbox.log.append({ from, expiresAt, roster, items: part }, { repeatable: false });
      }
    } finally {
      this.#bytesUnderWay -= bytesIn(fresh);
    }
    return true;
  }

  async drop(device: string): Promise<void> {
    await this.#audit();
    await this.#each((mailbox, to) => mailbox.drop(({ from }) => to === device || from === device));
  }

  sweep(now: number): Promise<void> {
    return this.#each((mailbox) => mailbox.drop(({ expiresAt }) => expiresAt <= now));
  }

  refresh(): Promise<void> {
    return this.#each((mailbox) => mailbox.refresh());
  }

  readonly #audit = coalesced(async () => {
    const counts = await this.#stream.counts(this.#team);
    for (const to of counts.keys()) this.of(to);
    await this.#each((mailbox, to) => mailbox.audit(counts.get(to) ?? 0));
    this.#isAudited = true;
  });

  #fits(items: readonly MailItem[], mostBytes: number): boolean {
    let [bytes, count] = [this.#bytesUnderWay + bytesIn(items), items.length];
    for (const mailbox of this.#mailboxes.values()) {
      bytes += mailbox.bytes;
      count += mailbox.count;
    }
    return bytes <= mostBytes && count <= mostEnvelopes;
  }

  async #each(work: (mailbox: Mailbox, to: string) => Promise<void>): Promise<void> {
    await Promise.all([...this.#mailboxes].map(([to, mailbox]) => work(mailbox, to)));
  }
}
