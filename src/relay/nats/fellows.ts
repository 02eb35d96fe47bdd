import type { NatsConnection } from "@nats-io/transport-node";
import { randomBytes } from "../../link/crypto/primitives.ts";

const subject = "straw.relays";
const givenUpSubject = "straw.given-up";
const beatMs = 2000;
const missedBeats = 4;
/** One that is silent for this many beats will not be back under the same id. */
const forgottenBeats = 300;

const newId = (): string => randomBytes(8).toString("hex");

export interface FellowNews {
  /** A relay has died or is cut off, and could not say that its devices are gone. */
  silent(relay: string): void;
  /** Another had taken this relay for dead, and has told its devices that those here are gone. */
  givenUp(): void;
}

/** The other relays on the same NATS, known by their heartbeats. */
export class Fellows {
  /** Of this relay, for as long as its connection to NATS lasts. */
  id = newId();
  readonly #connection: NatsConnection;
  readonly #news: FellowNews;
  readonly #timer: NodeJS.Timeout;
  /** Counted in our own beats, so that a pause of this process makes nobody look dead. */
  readonly #silences = new Map<string, number>();

  constructor(connection: NatsConnection, news: FellowNews) {
    this.#connection = connection;
    this.#news = news;
    connection.subscribe(subject, { callback: (error, message) => void (error || this.heard(message.string())) });
    connection.subscribe(givenUpSubject, {
      callback: (error, message) => void (!error && message.string() === this.id && news.givenUp()),
    });
    this.#timer = setInterval(() => this.#beat(), beatMs);
  }

  heard(relay: string): void {
    const wasGivenUp = (this.#silences.get(relay) ?? 0) >= missedBeats;
    this.#silences.set(relay, 0);
    if (wasGivenUp) this.#connection.publish(givenUpSubject, relay);
  }

  /** The others then doubt the devices that they saw here, whose farewells may have been lost. */
  startAfresh(): void {
    this.id = newId();
    this.#silences.clear();
  }

  close(): void {
    clearInterval(this.#timer);
  }

  #beat(): void {
    if (this.#connection.isClosed()) return;
    this.#connection.publish(subject, this.id);
    for (const [relay, beats] of this.#silences) {
      if (beats === forgottenBeats) this.#silences.delete(relay);
      else this.#silences.set(relay, beats + 1);
      if (beats + 1 === missedBeats) this.#news.silent(relay);
    }
  }
}
