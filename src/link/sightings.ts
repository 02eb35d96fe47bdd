import * as z from "zod";
import type { Runtime } from "../../actors/runtime/runtime.ts";
import { randomBytes } from "./crypto/primitives.ts";
import type { Opened } from "./crypto/team-cipher.ts";
import type { Team } from "./team.ts";
import type { Teams } from "./teams.ts";

/** Each side names its present meeting with the other by a random word, which the other must echo. */
const liveSchema = z.object({
  mine: z.string().max(40),
  yours: z.string().max(40).nullable(),
  kind: z.string().nullable(),
  body: z.unknown(),
});

/** A relay may drop a live envelope, so a greeting without an answer is repeated after each of these. */
const greetAgainMs = [5000, 60_000];

interface Meeting {
  mine: string;
  theirs: string | null;
  /** The highest number that it has sent with our word. */
  heard: number;
  isProved: boolean;
}

export interface LiveKind<Body> {
  name: string;
  schema: z.ZodType<Body>;
  /** It shows nothing that `onChange` is about, and may come at the rate of typing. */
  isQuiet?: boolean;
  receive(team: Team, device: string, body: Body): void;
}

/**
 * Who is online, and envelopes that count only now. The relay can hide a device, but a recording cannot
 * pass for one: it holds an old word, or an old number. Subjects add their own kinds.
 */
export class Sightings {
  readonly #meetings = new WeakMap<Team, Map<string, Meeting>>();
  readonly #kinds = new Map<string, LiveKind<unknown>>();
  readonly #arrivalListeners: ((team: Team, device: string) => void)[] = [];
  readonly #departureListeners: ((team: Team, device: string) => void)[] = [];
  readonly #changeListeners: (() => void)[] = [];
  /** From the clock, so that it still rises after a restart. */
  #seq = Date.now() * 1000;

  constructor(runtime: Runtime, teams: Teams) {
    const greetNewcomers = (team: Team): void => {
      for (const device of team.others) if (!this.#of(team).has(device)) this.#meet(team, device);
    };
    teams.news.on("online", greetNewcomers);
    teams.news.on("offline", (team) => this.#forget(team, [...this.#of(team).keys()]));
    teams.news.on("members", (team, parted) => {
      this.#forget(team, parted);
      runtime.transaction.afterCommit(() => greetNewcomers(team));
    });
    teams.news.on("gone", (team, device) => {
      if (!this.isOnline(team, device)) return;
      this.#forget(team, [device]);
      // It may be back already, and then it answers.
      this.#meet(team, device);
    });
    teams.news.on("live", (team, opened) => this.#hear(team, opened));
  }

  isOnline(team: Team, device: string): boolean {
    return this.#of(team).get(device)?.isProved ?? false;
  }

  /** Told when a device has proved to be there, and knows nothing of what was shown to it before. */
  onArrival(listener: (team: Team, device: string) => void): void {
    this.#arrivalListeners.push(listener);
  }

  /** Told when a meeting is over: either side lost the relay, started again or left the team. */
  onDeparture(listener: (team: Team, device: string) => void): void {
    this.#departureListeners.push(listener);
  }

  /** Told when a device has come or gone, or has shown something. */
  onChange(listener: () => void): void {
    this.#changeListeners.push(listener);
  }

  /** Returns the function that sends this kind. What cannot arrive now is dropped. */
  carry<Body>(kind: LiveKind<Body>): (team: Team, device: string, body: Body) => void {
    this.#kinds.set(kind.name, kind);
    return (team, device, body) => {
      if (this.isOnline(team, device)) this.#send(team, device, kind.name, body);
    };
  }

  #hear(team: Team, { header: { from, seq }, payload }: Opened): void {
    const live = liveSchema.safeParse(payload).data;
    const meeting = this.#of(team).get(from) ?? this.#meet(team, from);
    if (!live || !meeting || seq <= meeting.heard) return;
    const [isFresh, isNew] = [live.yours === meeting.mine, live.mine !== meeting.theirs];
    if (isNew && meeting.isProved) this.#departed(team, from);
    meeting.theirs = live.mine;
    if (isNew || !isFresh) this.#send(team, from, null, null);
    const hasArrived = isFresh && (isNew || !meeting.isProved);
    if (isFresh) meeting.heard = seq;
    // A new word means a new meeting, which has yet to be proved.
    if (isFresh || isNew) meeting.isProved = isFresh;
    if (hasArrived) for (const listener of this.#arrivalListeners) listener(team, from);
    const kind = isFresh ? this.#kinds.get(live.kind ?? "") : undefined;
    const body = kind?.schema.safeParse(live.body);
    if (body?.success) kind?.receive(team, from, body.data);
    if (hasArrived || isNew || (body?.success && !kind?.isQuiet)) this.#changed();
  }

  #meet(team: Team, device: string): Meeting | undefined {
    if (!team.online || !team.isIn) return undefined;
    const meeting = { mine: randomBytes(12).toString("base64"), theirs: null, heard: 0, isProved: false };
    this.#of(team).set(device, meeting);
    this.#send(team, device, null, null);
    const greetAgain = (): void => {
      if (meeting.isProved || this.#of(team).get(device) !== meeting) return;
      // Without its word echoed, the other side answers even if it has met us.
      meeting.theirs = null;
      this.#send(team, device, null, null);
    };
    for (const ms of greetAgainMs) setTimeout(greetAgain, ms).unref();
    return meeting;
  }

  #send(team: Team, device: string, kind: string | null, body: unknown): void {
    const meeting = this.#of(team).get(device);
    if (!meeting) return;
    const live = { mine: meeting.mine, yours: meeting.theirs, kind, body };
    const envelope = team.seal(device, "live", ++this.#seq, live);
    if (envelope) team.line.send({ type: "live", envelope });
  }

  #forget(team: Team, devices: readonly string[]): void {
    for (const device of devices) if (this.#of(team).delete(device)) this.#departed(team, device);
    if (devices.length > 0) this.#changed();
  }

  #departed(team: Team, device: string): void {
    for (const listener of this.#departureListeners) listener(team, device);
  }

  #changed(): void {
    for (const listener of this.#changeListeners) listener();
  }

  #of(team: Team): Map<string, Meeting> {
    const meetings = this.#meetings.get(team) ?? new Map<string, Meeting>();
    this.#meetings.set(team, meetings);
    return meetings;
  }
}
