import type { Invite, Knock } from "../store.ts";
import { Log } from "./log.ts";
import type { Stream } from "./stream.ts";

type InviteEvent =
  | { type: "add"; invite: Omit<Invite, "knock"> }
  | { type: "claim"; slot: string; knock: Knock }
  | { type: "end"; slot: string };

/** A team's invites, as the log of what happened to them has it. The first claim of each wins. */
export class TeamInvites {
  readonly log: Log<InviteEvent>;
  readonly #open = new Map<string, Invite>();
  /** Until when. An `add` that was sent twice must not bring one back. */
  readonly #ended = new Map<string, number>();

  constructor(team: string, stream: Stream, changed: () => void) {
    this.log = new Log(stream, `${team}.log`, (event) => this.#apply(event) && changed());
  }

  async list(now: number): Promise<Invite[]> {
    await this.log.catchUp();
    return [...this.#open.values()].filter(({ expiresAt }) => expiresAt > now);
  }

  async claim(slot: string, knock: Knock, now: number): Promise<boolean> {
    const invite = (await this.list(now)).find((open) => open.slot === slot);
    if (invite && !invite.knock) await this.log.append({ type: "claim", slot, knock });
    return invite !== undefined && this.#open.get(slot)?.knock?.device === knock.device;
  }

  sweep(now: number): void {
    for (const [slot, { expiresAt }] of this.#open) if (expiresAt <= now) this.#open.delete(slot);
    for (const [slot, expiresAt] of this.#ended) if (expiresAt <= now) this.#ended.delete(slot);
  }

  /** Returns whether a connection may have to act on it. */
  #apply(event: InviteEvent): boolean {
    const { slot } = event.type === "add" ? event.invite : event;
    const invite = this.#open.get(slot);
    if (event.type === "add") {
      if (!invite && !this.#ended.has(slot)) this.#open.set(slot, { ...event.invite, knock: null });
      return false;
    }
    if (!invite) return false;
    if (event.type === "claim") this.#open.set(slot, { ...invite, knock: invite.knock ?? event.knock });
    else {
      this.#open.delete(slot);
      this.#ended.set(slot, invite.expiresAt);
    }
    return true;
  }
}
