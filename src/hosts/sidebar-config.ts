import { existsSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Environment } from "../../actors/presence/ports.ts";
import type { HostKind } from "../../machines/hosts/workspace.ts";
import { Refusal } from "../../machines/refusal.ts";
import { checkSmallFile } from "../project/small-file.ts";
import type { SidebarSetup } from "../protocol/commands/hosts.ts";
import { replaceFile } from "../protocol/replace-file.ts";

const configKilobytes = 1024;
const [begin, end] = ["# >>> straw-boss", "# <<< straw-boss"];
/** A first mark whose last was deleted starts no block: the lines after it are the user's. */
const ownBlock = new RegExp(`(\\r?\\n)?${begin}\\r?\\n(?:(?!${begin}).)*?${end}(\\r?\\n|$)`, "s");

const tmuxBadge = "#{@sb_name}: #{?@sb_duty,#{@sb_duty},#{@sb_role}}#{?#{==:#{@sb_state},waiting}, WAITS FOR YOU,}";

export const snippets: Readonly<Record<HostKind, string>> = {
  herdr: `[ui.sidebar.agents]\nrows = [["state_icon", "agent"], ["$sb_task"], ["workspace", "tab"]]`,
  tmux: [
    `set -g status-right '#{?@sb_name,${tmuxBadge} | ,}%H:%M'`,
    "set -g status-right-length 60",
    "set -g pane-border-status top",
    `set -g pane-border-format ' #{?@sb_name,${tmuxBadge}#{?@sb_task, - #{@sb_task},},#{pane_title}} '`,
  ].join("\n"),
};

export function configFileOf(host: HostKind, env: Environment): string {
  const home = env.HOME ?? homedir();
  const folder = env.XDG_CONFIG_HOME || join(home, ".config");
  if (host === "herdr") return env.HERDR_CONFIG_PATH || join(folder, "herdr", "config.toml");
  const [classic, modern] = [join(home, ".tmux.conf"), join(folder, "tmux", "tmux.conf")];
  return existsSync(modern) && !existsSync(classic) ? modern : classic;
}

/** Adds or removes one marked block, and leaves every other byte of the user's file as it was. */
export async function editConfig({ host, file, snippet }: SidebarSetup, wanted: boolean): Promise<void> {
  const found = statSync(file, { throwIfNoEntry: false });
  if (found) checkSmallFile(file, found, configKilobytes);
  const before = found ? await readFile(file, "latin1") : "";
  const rest = before.replace(ownBlock, (block, lead = "", _tail, at: number) =>
    at + block.length < before.length ? lead : "",
  );
  // A table that is defined twice would make Herdr drop the whole file.
  if (wanted && host === "herdr" && /^[^#\n]*\b(sidebar\s*(\.\s*agents|=)|agents\s*[.=])/m.test(rest))
    throw new Refusal("has-own-rows", `${file} sets its own agent rows, so it was left alone. Add "$sb_task" to them.`);
  const newline = before.includes("\r\n") ? "\r\n" : "\n";
  const after = wanted ? rest + ["", begin, ...snippet.split("\n"), end, ""].join(newline) : rest;
  if (after !== before) replaceFile(file, Buffer.from(after, "latin1"));
}
