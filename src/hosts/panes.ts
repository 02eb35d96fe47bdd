import { setTimeout as sleep } from "node:timers/promises";
import { coalesced } from "../../actors/coalesced.ts";
import type { Core } from "../../actors/core.ts";
import { Turns } from "../../actors/fleet/turns.ts";
import { paneOf } from "../../actors/hosts/pane-of.ts";
import type { Actor } from "../../actors/runtime/actor.ts";
import type { PaneRef } from "../../machines/hosts/pane.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Screen } from "../protocol/commands/hosts.ts";
import type { Host, Pane } from "./host.ts";
import type { Hosts } from "./hosts.ts";
import { terminalUse } from "./terminal-use.ts";

type Who = Actor | string;

/** An Enter right behind a paste is taken for part of it. */
const pasteSettleMs = 150;
const frameMs = 30;

const idOf = (who: Who): string => (typeof who === "string" ? who : who.id);

/** Agents' panes. Each call first checks that the pane is still that very one, and still runs the agent. */
export class Panes {
  readonly #core: Core;
  readonly #hosts: Hosts;
  readonly #typing = new Turns();

  constructor(core: Core, hosts: Hosts) {
    this.#core = core;
    this.#hosts = hosts;
  }

  has(who: Who): boolean {
    const actor = this.#core.runtime.actors.get(idOf(who));
    return actor !== undefined && paneOf(actor) !== null;
  }

  /** Null if its host does not answer. */
  async exists({ host, terminal }: PaneRef): Promise<boolean | null> {
    return (await this.#hosts.look(host))?.panes.some((pane) => pane.terminal === terminal) ?? null;
  }

  async read(who: Who, { ansi = false } = {}): Promise<Screen> {
    const { host, pane } = await this.#verified(who);
    return host.read(pane, { ansi });
  }

  /** Pastes a text, which cannot hold keys: control characters are dropped. */
  type(who: Who, text: string, { enter = true } = {}): Promise<void> {
    return this.#typing.take(idOf(who), async () => {
      const { host, pane } = await this.#listening(who);
      const plain = text.replaceAll(/(?![\n\t])\p{Cc}/gu, "");
      if (plain) await host.paste(pane, plain);
      if (!enter) return;
      await sleep(pasteSettleMs);
      await host.sendKeys((await this.#listening(who)).pane, "\r");
    });
  }

  keys(who: Who, bytes: string): Promise<void> {
    return this.#typing.take(idOf(who), async () => {
      const { host, pane } = await this.#listening(who);
      await host.sendKeys(pane, bytes);
    });
  }

  async focus(who: Who): Promise<void> {
    const { host, pane } = await this.#verified(who);
    await host.focus(pane);
  }

  /** False also without a pane, and while the host is silent. */
  async hasFocus(who: Who): Promise<boolean> {
    if (!this.has(who)) return false;
    return this.#verified(who)
      .then(({ host, pane }) => host.hasFocus(pane))
      .catch(() => false);
  }

  /** Shows the screen now and whenever it differs, until the signal aborts. Throws when the pane has gone. */
  async watch(who: Who, show: (screen: Screen) => void, signal: AbortSignal): Promise<void> {
    let { host, pane } = await this.#verified(who);
    const over = Promise.withResolvers<void>();
    const watching = new AbortController();
    let shown = "";
    const refresh = coalesced(async () => {
      const ref = this.#refOf(who).ref;
      if (ref.id !== pane.id || ref.terminal !== pane.terminal) ({ host, pane } = await this.#verified(who));
      const screen = await host.read(pane, { ansi: true });
      if (watching.signal.aborted || JSON.stringify(screen) === shown) return;
      shown = JSON.stringify(screen);
      show(screen);
      await sleep(frameMs);
    });
    const changed = (): void => void (watching.signal.aborted || refresh().catch(over.reject));
    host.watchOutput(pane, changed, watching.signal);
    signal.addEventListener("abort", () => over.resolve());
    if (signal.aborted) over.resolve();
    changed();
    await over.promise.finally(() => watching.abort());
  }

  #refOf(who: Who): { actor: Actor; ref: PaneRef } {
    const actor = this.#core.runtime.actors.get(idOf(who));
    const ref = actor && paneOf(actor);
    if (actor && ref) return { actor, ref };
    throw new Refusal("no-pane", `${actor?.about.name ?? who} is in no tmux or Herdr pane. Use: sb attach`);
  }

  async #verified(who: Who): Promise<{ host: Host; pane: Pane; actor: Actor }> {
    const layout = await this.#hosts.look(this.#refOf(who).ref.host);
    const { actor, ref } = this.#refOf(who);
    const { name, process } = actor.about;
    if (!layout) throw new Refusal("host-silent", `${ref.host} does not answer. Try again in a moment.`);
    const pane = layout.panes.find(({ terminal }) => terminal === ref.terminal);
    if (pane && process && this.#core.processes.isAlive(process))
      return { host: this.#hosts.at(ref.host), pane, actor };
    throw new Refusal("no-pane", `${name} no longer runs in its pane, so that was left alone.`);
  }

  /** While the agent is suspended, keys would reach the shell behind it. */
  async #listening(who: Who): Promise<{ host: Host; pane: Pane }> {
    const verified = await this.#verified(who);
    const { name, process } = verified.actor.about;
    if (process && (await terminalUse(process.pid)) === "foreground") return verified;
    throw new Refusal("no-pane", `${name} is not in the foreground of its pane, so nothing was typed. Run fg there.`);
  }
}
