import { execFile } from "node:child_process";
import type { Environment } from "../../actors/presence/ports.ts";
import type { Log } from "../../actors/runtime/ports.ts";
import { withoutSecrets } from "../../machines/claims/scrub.ts";
import { oneLine } from "../../machines/one-line.ts";
import { type ItemKind, isBlocking, type QueueItem } from "../../machines/queue/item.ts";

export interface NotifierParts {
  settings: { desktop: boolean; command?: string | undefined; commandKinds: readonly ItemKind[] };
  log: Log;
  /** Undefined once it is no longer in the queue. */
  listed(id: string): QueueItem | undefined;
  /** Whether the boss is looking at its dialog. */
  isSeen(item: QueueItem): Promise<boolean>;
  /** For a paired phone. It holds no token. */
  linkTo(item: QueueItem): string;
  /** For this computer. It signs a browser in, once, so it stays out of the JSON, which gets passed on whole. */
  deskLinkTo(item: QueueItem): string;
  environment(item: QueueItem): Environment;
}

const timeoutMs = 30_000;
/** Items that come within this time of a desktop notification share the next one. */
const desktopPauseMs = 2000;

/** It shows on a locked screen and in the list of processes. Cut only afterwards: half a secret would match no pattern. */
const excerptOf = ({ text }: QueueItem, length: number): string => oneLine(withoutSecrets(oneLine(text, 1000)), length);

function desktopCommand(title: string, body: string, env: Environment): string[] | null {
  if (process.platform === "darwin") {
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return ["osascript", ...script.flatMap((line) => ["-e", line]), "--", title, body];
  }
  if (!(env.DBUS_SESSION_BUS_ADDRESS || env.DISPLAY || env.WAYLAND_DISPLAY)) return null;
  // A notification's body is markup, and notify-send reads backslashes in it.
  const escaped = body.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll("\\", "\\\\");
  return ["notify-send", "--app-name=Straw Boss", "--", title, escaped];
}

/** Tells the boss of new items: on the desktop, and through a command of the user's own. */
export class Notifier {
  readonly #parts: NotifierParts;
  #forDesktop: string[] | undefined;
  /** One command at a time, so that a flood of items is no flood of processes. */
  #commands: Promise<void> = Promise.resolve();

  constructor(parts: NotifierParts) {
    this.#parts = parts;
  }

  notify(id: string, kind: ItemKind): void {
    const { desktop, command, commandKinds } = this.#parts.settings;
    if (command && commandKinds.includes(kind))
      this.#commands = this.#commands.then(() => this.#runCommand(command, id));
    if (!desktop || !isBlocking({ kind })) return;
    if (this.#forDesktop) this.#forDesktop.push(id);
    else void this.#showOnDesktop([id]);
  }

  async #showOnDesktop(ids: string[]): Promise<void> {
    const { listed, isSeen, environment } = this.#parts;
    const waiting: string[] = [];
    this.#forDesktop = waiting;
    setTimeout(() => {
      this.#forDesktop = undefined;
      if (waiting.length > 0) void this.#showOnDesktop(waiting);
    }, desktopPauseMs).unref();
    const [item, ...more] = ids.flatMap((id) => listed(id) ?? []);
    if (!item) return;
    const env = environment(item);
    const title = `${item.name}: ${item.kind}${more.length > 0 ? `, and ${more.length} more` : ""}`;
    const argv = desktopCommand(title, excerptOf(item, 200), env);
    if (!argv || (more.length === 0 && (await isSeen(item)))) return;
    await this.#run(argv, env, "");
  }

  /** The item is data in the environment and on stdin, and never part of the command. */
  async #runCommand(command: string, id: string): Promise<void> {
    const item = this.#parts.listed(id);
    if (!item) return;
    const link = this.#parts.linkTo(item);
    const data = { SB_ID: id, SB_KIND: item.kind, SB_NAME: item.name, SB_TEXT: excerptOf(item, 500), SB_LINK: link };
    const env = { ...this.#parts.environment(item), ...data, SB_DESK_LINK: this.#parts.deskLinkTo(item) };
    await this.#run([command], env, JSON.stringify({ ...item, link }), true);
  }

  #run([program = "", ...args]: string[], env: Environment, input: string, shell = false): Promise<void> {
    return new Promise((resolve) => {
      execFile(program, args, { env, shell, windowsHide: true, timeout: timeoutMs, killSignal: "SIGKILL" }, (error) => {
        if (error)
          this.#parts.log.warn({ program: shell ? "the command" : program, code: error.code }, "a notification failed");
        resolve();
      })
        .stdin?.on("error", () => {})
        .end(input);
    });
  }
}
