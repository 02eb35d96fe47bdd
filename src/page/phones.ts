import { newId } from "../../actors/runtime/new-id.ts";
import type { Collection } from "../../actors/runtime/ports.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { PairedDevice, PairingOffer, PhoneAccess } from "../protocol/commands/page.ts";
import { LoopbackListener, type PageServices } from "./loopback-listener.ts";
import { maskingSocket } from "./masking-socket.ts";
import { PairingCode } from "./pairing-code.ts";
import { type Guests, phoneDoor } from "./phone-door.ts";

const tokenPrefix = "phone-";

/** Paired phones, and their listener. It listens only from the first pairing until `sb gui rotate`. */
export class Phones implements Guests {
  readonly #services: PageServices;
  readonly #listener: LoopbackListener;
  readonly #devices: Collection<PairedDevice>;
  readonly #tunnel: Collection<string>;
  readonly #watchers = new Set<(access: PhoneAccess) => void>();
  #code: PairingCode | undefined;

  /** `deskSecret` gives what makes the desk's address a password. No phone is ever sent that. */
  constructor(services: PageServices, deskSecret: () => string) {
    this.#services = services;
    this.#devices = services.runtime.collection("phone");
    this.#tunnel = services.runtime.collection("phone-tunnel");
    this.#listener = new LoopbackListener(services, phoneDoor(this, services.folder), maskingSocket(deskSecret));
  }

  get origin(): string | null {
    return this.#tunnel.get("origin") ?? null;
  }

  get access(): PhoneAccess {
    const { origin } = this;
    const tunnel = origin ? { origin, target: this.#listener.origin } : null;
    return { tunnel, devices: this.#devices.list(), pairing: this.#code?.isOpen(this.#now) ?? false };
  }

  async resume(): Promise<void> {
    if (this.origin) await this.#listener.listen();
  }

  /** Turns phone access on, and makes a code that replaces any earlier one. */
  async offer(origin = this.origin): Promise<PairingOffer> {
    if (!origin) {
      const remedy = "Give its address once, as in: sb gui pair https://desk.example.ts.net";
      throw new Refusal("no-tunnel", `a phone reaches the page only through an HTTPS tunnel of your own. ${remedy}`);
    }
    await this.#listener.listen();
    this.#tunnel.put("origin", origin);
    this.#code = new PairingCode(this.#now);
    this.#changed();
    const { text: code, expiresAt } = this.#code;
    return { code, url: `${origin}/#/pair/${code}`, origin, target: this.#listener.origin, expiresAt };
  }

  async pair(code: string, name: string): Promise<string | null> {
    const now = this.#now;
    const id = this.#code?.redeem(code, now) ? newId("d") : null;
    if (id) this.#devices.put(id, { id, name, pairedAt: now, seenAt: now });
    this.#changed();
    await this.#services.runtime.transaction.committed();
    return id && this.#services.tokens.issue(tokenPrefix + id);
  }

  isPaired(token: string): boolean {
    return this.#deviceOf(token) !== undefined;
  }

  noteVisit(token: string): void {
    const device = this.#deviceOf(token);
    if (device) this.#devices.put(device.id, { ...device, seenAt: this.#now });
    this.#changed();
  }

  revoke(who: string): PairedDevice {
    const all = this.#devices.list();
    const [device, another] = all.filter(({ id, name }) => id === who || name === who);
    if (!device || another) {
      const known = all.map(({ id, name }) => `${id} (${name})`).join(", ") || "none";
      throw new Refusal("unknown-device", `${who} does not name one paired device. These are paired: ${known}.`);
    }
    this.#devices.delete(device.id);
    this.#changed();
    return device;
  }

  turnOff(): void {
    for (const { id } of this.#devices.list()) this.#devices.delete(id);
    this.#tunnel.delete("origin");
    this.#code = undefined;
    this.#changed();
    // An open page learns that it is signed out from the refusal of its next request, so give it time to ask.
    const { clock } = this.#services.runtime;
    clock.after(2000, () => this.origin || this.#listener.close());
  }

  /** Calls back now and at each change. Returns a function that stops. */
  watch(watcher: (access: PhoneAccess) => void): () => void {
    this.#watchers.add(watcher);
    watcher(this.access);
    return () => this.#watchers.delete(watcher);
  }

  get #now(): number {
    return this.#services.runtime.clock.now();
  }

  #deviceOf(token: string): PairedDevice | undefined {
    const id = this.#services.tokens.read(token);
    return id?.startsWith(tokenPrefix) ? this.#devices.get(id.slice(tokenPrefix.length)) : undefined;
  }

  #changed(): void {
    this.#listener.evict();
    this.#services.runtime.transaction.afterCommit(() => {
      for (const watcher of this.#watchers) watcher(this.access);
    });
  }
}
