import { type FSWatcher, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { TranscriptChange, TranscriptEntry } from "../protocol/commands/transcript.ts";
import { linesBackwards } from "./lines-backwards.ts";
import { parseLine } from "./parse-line.ts";
import { readTranscriptPage } from "./read-page.ts";

/** Sends the end of one session file, then each entry that is added, with the streaming text in its place. */
export class Follower {
  readonly path: string | null;
  readonly #send: (change: TranscriptChange) => void;
  #watcher: FSWatcher | undefined;
  /** The offset of the newest line that was sent. */
  #sent = -1;
  #work: Promise<void>;
  #closed = false;

  constructor(path: string | null, limit: number, send: (change: TranscriptChange) => void) {
    this.path = path;
    this.#send = (change) => this.#closed || send(change);
    this.#work = readTranscriptPage(path, limit).then(
      (page) => {
        this.#sent = page.entries.at(-1)?.offset ?? -1;
        this.#send({ type: "page", ...page });
      },
      () => {},
    );
    this.look();
  }

  /** Also call it when the agent does something: the file's folder may not have existed to be watched. */
  look(): void {
    const { path } = this;
    if (!path || this.#closed) return;
    try {
      this.#watcher ??= watch(dirname(path), (_, name) => name === basename(path) && this.look()).on("error", () => {});
    } catch {
      // The next look tries again.
    }
    this.#then(async () => {
      const added: TranscriptEntry[][] = [];
      for await (const line of linesBackwards(path)) {
        if (line.offset <= this.#sent) break;
        added.push(parseLine(line));
      }
      const entries = added.reverse().flat();
      this.#sent = entries.at(-1)?.offset ?? this.#sent;
      if (entries.length > 0) this.#send({ type: "entries", entries });
    });
  }

  streaming(text: string, restart: boolean): void {
    // What the file holds by now came before this answer.
    if (restart) this.look();
    this.#then(() => this.#send({ type: "streaming", text, restart }));
  }

  close(): void {
    this.#closed = true;
    this.#watcher?.close();
  }

  #then(work: () => void | Promise<void>): void {
    this.#work = this.#work.then(work).catch(() => {});
  }
}
