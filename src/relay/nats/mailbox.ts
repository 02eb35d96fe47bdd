import { endOfTick } from "../end-of-tick.ts";
import { batchLimit, bytesIn } from "../frames.ts";
import type { Mail, MailItem, StoredMail } from "../store.ts";
import { decoded, Log } from "./log.ts";
import type { Stream } from "./stream.ts";

/** Each time that it has grown by this much, the index looks which of the oldest were taken elsewhere. */
const trimEvery = 64;

/** One message of the mail stream. */
export interface Bundle extends Omit<Mail, "to"> {
  /** The length of the roster that its sender's relay had. */
  roster: number;
}

interface Entry {
  seq: number;
  from: string;
  expiresAt: number;
  names: string[];
  bytes: number;
  /** Kept for the tick in which it came, in which a connected addressee reads it. */
  items: readonly MailItem[] | null;
}

/**
 * An index of the mail for one device. It may still list what was taken through another relay, so an entry is
 * looked up in the stream before anything is refused or skipped because of it.
 */
export class Mailbox {
  readonly log: Log<Bundle>;
  bytes = 0;
  readonly #stream: Stream;
  readonly #key: string;
  /** By rising sequence. */
  readonly #entries: Entry[] = [];
  /** By sender and name. */
  readonly #named = new Map<string, Entry>();
  #isLoaded = false;

  constructor(stream: Stream, key: string, arrived: (bundle: Bundle, isNews: boolean) => void) {
    this.#stream = stream;
    this.#key = key;
    this.log = new Log(stream, key, (bundle, seq, isNews) => {
      this.#add(bundle, seq);
      if (this.#entries.length % trimEvery === 0) this.#trim().catch(() => {});
      arrived(bundle, isNews);
    });
  }

  get count(): number {
    return this.#named.size;
  }

  async read(after: number, now: number): Promise<StoredMail[]> {
    if (!this.#isLoaded) await this.log.catchUp();
    this.#isLoaded = true;
    const batch: StoredMail[] = [];
    let bytes = 0;
    for (let entry = this.#after(after); entry && bytes <= batchLimit.bytes; entry = this.#after(entry.seq)) {
      if (entry.expiresAt <= now) continue;
      if (batch.length + entry.names.length > batchLimit.count) break;
      const items = entry.items ?? (await this.#fetch(entry));
      for (const { envelope } of items) batch.push({ cursor: entry.seq, envelope });
      bytes += bytesIn(items);
    }
    return batch;
  }

  /** Those that are not stored yet. */
  async newAmong(from: string, items: readonly MailItem[]): Promise<MailItem[]> {
    const twinOf = ({ name }: MailItem): Entry | undefined => this.#named.get(`${from}/${name}`);
    for (const twin of new Set(items.map(twinOf))) if (twin) await this.#fetch(twin);
    return items.filter((item) => !twinOf(item));
  }

  async take(cursors: readonly number[]): Promise<void> {
    const own = [...new Set(cursors)].filter((seq) => this.#after(seq - 1)?.seq === seq);
    for (const seq of own) this.#forgetBetween(seq - 1, seq + 1);
    await this.#stream.delete(own);
  }

  async drop(isOver: (entry: Pick<Entry, "from" | "expiresAt">) => boolean): Promise<void> {
    const over = this.#entries.filter(isOver).map(({ seq }) => seq);
    while (over.length > 0) await this.take(over.splice(0, batchLimit.count));
  }

  /** Makes up for lost news, and forgets the oldest entries if they were taken elsewhere. */
  async refresh(): Promise<void> {
    if (this.#isLoaded) await this.log.catchUp();
    await this.#trim();
  }

  /** Brings the index in line with a stream that holds this many of its messages. */
  async audit(stored: number): Promise<void> {
    if (stored > 0) await this.log.catchUp();
    for (let entry = this.#after(0); entry && this.#entries.length > stored; entry = this.#after(entry.seq)) {
      await this.#fetch(entry);
    }
  }

  async #trim(): Promise<void> {
    if (this.#entries[0]) await this.#fetch(this.#entries[0]);
  }

  #add({ from, expiresAt, items }: Bundle, seq: number): void {
    const names = items.map(({ name }) => `${from}/${name}`);
    const entry: Entry = { seq, from, expiresAt, names, bytes: bytesIn(items), items };
    this.#entries.push(entry);
    this.bytes += entry.bytes;
    for (const name of names) this.#named.set(name, entry);
    void endOfTick().then(() => {
      entry.items = null;
    });
  }

  /** Nothing if it is gone, and then it is forgotten with all that is gone after it. */
  async #fetch({ seq }: Pick<Entry, "seq">): Promise<readonly MailItem[]> {
    const newest = this.#entries.at(-1)?.seq ?? seq;
    const message = await this.#stream.next(this.#key, seq);
    if (message?.seq === seq) return decoded<Bundle>(message.data).items;
    if (!message && this.#after(newest)) return this.#fetch({ seq });
    this.#forgetBetween(seq - 1, message?.seq ?? newest + 1);
    // A later message proves that this one was deleted. None at all may be the answer of a leader that lags.
    if (!message) this.log.rewind(seq);
    return [];
  }

  #forgetBetween(low: number, high: number): void {
    const start = this.#indexAfter(low);
    for (const entry of this.#entries.splice(start, this.#indexAfter(high - 1) - start)) {
      this.bytes -= entry.bytes;
      for (const name of entry.names) if (this.#named.get(name) === entry) this.#named.delete(name);
    }
  }

  #after(seq: number): Entry | undefined {
    return this.#entries[this.#indexAfter(seq)];
  }

  #indexAfter(seq: number): number {
    let [low, high] = [0, this.#entries.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#entries[middle] as Entry).seq <= seq) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
