import { setTimeout as sleep } from "node:timers/promises";
import {
  type Component,
  Editor,
  matchesKey,
  ProcessTerminal,
  type TUI,
  TuiAltScreen,
  truncateToWidth,
  wrapTextWithAnsi,
} from "pi-tui";
import type { Client } from "../protocol/client.ts";
import { printable } from "../protocol/printable.ts";
import { Refusal } from "../protocol/refusal.ts";
import type { LocalCall } from "./local-command.ts";

type Paint = (text: string) => string;

const isPlain = Boolean(process.env.NO_COLOR) || process.env.TERM === "dumb";
const style = (on: number, off: number): Paint =>
  isPlain ? (text) => text : (text) => `\x1b[${on}m${text}\x1b[${off}m`;

/** With `NO_COLOR` these change nothing, so never let one alone carry a meaning. */
export const paint = {
  bold: style(1, 22),
  dim: style(2, 22),
  inverse: style(7, 27),
  red: style(31, 39),
  green: style(32, 39),
  yellow: style(33, 39),
  cyan: style(36, 39),
};

/** An agent's text as one line that cannot steer the terminal. */
export const plain = (text: string): string => printable(text).replaceAll(/\s+/g, " ");

/** Cut or padded to exactly `width` cells. */
export const fit = (text: string, width: number): string => truncateToWidth(text, Math.max(0, width), "…", true);

/** An agent's text in lines that fit, and cannot steer the terminal. */
export const wrapped = (text: string, width: number): string[] =>
  wrapTextWithAnsi(printable(text).replaceAll("\t", "    "), Math.max(1, width));

/** A component that keeps nothing from one frame to the next. */
export const drawn = (render: (width: number) => string[]): Component => ({ render, invalidate: () => {} });

export function newEditor(tui: TUI): Editor {
  const { dim } = paint;
  const selectList = { selectedPrefix: dim, selectedText: dim, description: dim, scrollInfo: dim, noMatch: dim };
  return new Editor(tui, { borderColor: dim, selectList });
}

export const noServer = "no server; waiting for it";

export interface Screen {
  tui: TuiAltScreen;
  quit(): void;
  /** Aborts on quitting. */
  signal: AbortSignal;
}

/** Shows a full screen until it quits, by itself, by Ctrl+C or by a signal. The terminal is always restored. */
export async function runScreen(build: (screen: Screen) => Component): Promise<void> {
  const tui = new TuiAltScreen(new ProcessTerminal());
  const ending = new AbortController();
  const quit = (): void => ending.abort();
  const ended = new Promise((resolve) => ending.signal.addEventListener("abort", resolve));
  const restore = (): void => tui.stop({ preserveScreen: true });
  tui.addInputListener((data) => (matchesKey(data, "ctrl+c") ? void quit() : undefined));
  tui.setLayoutRoot(build({ tui, quit, signal: ending.signal }));
  process.once("SIGTERM", quit).once("SIGHUP", quit).once("exit", restore);
  // Ages move on without any event.
  const clock = setInterval(() => tui.requestRender(), 1000);
  tui.start();
  await ended;
  clearInterval(clock);
  process.off("SIGTERM", quit).off("SIGHUP", quit).off("exit", restore);
  restore();
}

/** Runs a screen's streams until `signal` aborts, and again after an outage of any length. */
export async function stayConnected(
  call: Pick<LocalCall, "withServer">,
  signal: AbortSignal,
  work: (client: Client) => Promise<unknown>,
  onLink: (up: boolean) => void,
): Promise<void> {
  while (!signal.aborted) {
    await call
      .withServer(
        ({ client, closed }) => {
          onLink(true);
          return Promise.race([work(client), closed()]);
        },
        { waits: true },
      )
      .catch((error: unknown) => {
        if (!signal.aborted && !(error instanceof Refusal && error.code === "no-server")) throw error;
      });
    if (!signal.aborted) onLink(false);
    await sleep(500, null, { signal }).catch(() => {});
  }
}
