import { Log } from "./log.ts";
import type { Stream } from "./stream.ts";

/** A list in which each place goes to the first who asked for it. */
export class FirstWins {
  readonly values: Buffer[] = [];
  readonly log: Log<{ place: number; value: Buffer }>;

  constructor(stream: Stream, key: string, grown: () => void = () => {}) {
    this.log = new Log(stream, key, ({ place, value }) => {
      if (place !== this.values.length) return;
      // A copy, or it would keep alive all that was read from the socket with it.
      this.values.push(Buffer.from(value));
      grown();
    });
  }

  /** Asks for a place, if it is the next. Resolves with whatever holds that place afterwards. */
  async claim(place: number, value: Buffer): Promise<Buffer | undefined> {
    await this.log.catchUp();
    if (place !== this.values.length) return this.values[place];
    await this.log.append({ place, value });
    if (place < this.values.length) return this.values[place];
    throw new Error("the stream's leader does not show what it has stored");
  }
}
