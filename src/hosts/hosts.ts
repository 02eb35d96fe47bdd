import { isAbsolute } from "node:path";
import { coalesced } from "../../actors/coalesced.ts";
import type { Environment } from "../../actors/presence/ports.ts";
import { type HostKind, kindOfHost } from "../../machines/hosts/workspace.ts";
import { withoutIdentity } from "../protocol/environment.ts";
import { HerdrHost } from "./herdr-host.ts";
import type { Host, Layout } from "./host.ts";
import { TmuxHost } from "./tmux-host.ts";

const hostClasses: Readonly<Record<HostKind, new (socket: string, env: () => Environment) => Host>> = {
  tmux: TmuxHost,
  herdr: HerdrHost,
};

/** The pane that a process's environment names. Variables are inherited, so it may not be in it. */
export interface Claim {
  host: string;
  id: string;
}

export function claimsOf({ HERDR_SOCKET_PATH, HERDR_PANE_ID, TMUX, TMUX_PANE }: Environment): Claim[] {
  const claim = (kind: HostKind, socket = "", id = ""): Claim[] =>
    id && isAbsolute(socket) ? [{ host: `${kind}:${socket}`, id }] : [];
  return [
    ...claim("herdr", HERDR_SOCKET_PATH, HERDR_PANE_ID),
    ...claim("tmux", TMUX?.replace(/,\d+,-?\d+$/, ""), TMUX_PANE),
  ];
}

/** Unique among all hosts. */
export const tabOf = (host: string, tab: string): string => `${host}#${tab}`;

type LayoutListener = (host: string, layout: Layout | null) => void;

/** Every tmux and Herdr server that the net has met, by kind and socket. */
export class Hosts {
  readonly #known = new Map<string, { host: Host; look(): Promise<Layout | null> }>();
  readonly #environments = new Map<string, Environment>();
  readonly #listeners: LayoutListener[] = [];

  at(address: string): Host {
    return this.#entry(address).host;
  }

  /** Asks the host now. Null means unknown, never gone. */
  look(address: string): Promise<Layout | null> {
    return this.#entry(address).look();
  }

  /** Hears the outcome of every look. */
  onLayout(listener: LayoutListener): void {
    this.#listeners.push(listener);
  }

  /** A tmux client must be of its server's version, and the user's PATH leads to that one. */
  remember(address: string, env: Environment): void {
    this.#environments.set(address, withoutIdentity(env));
  }

  #entry(address: string): { host: Host; look(): Promise<Layout | null> } {
    const known = this.#known.get(address);
    if (known) return known;
    const socket = address.slice(address.indexOf(":") + 1);
    const env = (): Environment => this.#environments.get(address) ?? withoutIdentity(process.env);
    const host = new hostClasses[kindOfHost(address)](socket, env);
    const look = coalesced(async () => {
      const layout = await host.layout().catch(() => null);
      for (const listener of this.#listeners) listener(address, layout);
      return layout;
    });
    this.#known.set(address, { host, look });
    return { host, look };
  }
}
