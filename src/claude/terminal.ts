import { stripVTControlCharacters } from "node:util";
import type { ClaudeTerminal } from "../../actors/claude/courier.ts";
import { Refusal } from "../../machines/refusal.ts";
import type { Net } from "../server/net.ts";
import { linesBackwards } from "../transcript/lines-backwards.ts";

const linesSearched = 300;
export const escapeKey = "\x1b";
/** The placeholder is dim, and the cursor on its first letter is inverse. */
const hints = new RegExp(`${escapeKey}\\[(?:\\d+;)*[27]m[^${escapeKey}]*`, "g");

/** An Enter anywhere else could pick a dialog's option, or send what the boss was writing. */
export function showsEmptyPrompt(screen: string): boolean {
  const lines = screen.split("\n");
  const rules = lines.flatMap((line, index) => (/^─{8}/.test(stripVTControlCharacters(line)) ? index : []));
  const [top, bottom] = rules.slice(-2);
  if (top === undefined || bottom !== top + 2) return false;
  return /^\s*[❯>]\s*$/.test(stripVTControlCharacters((lines[top + 1] ?? "").replaceAll(hints, "")));
}

export function claudeTerminal(net: Net): ClaudeTerminal {
  return {
    async submit(session, text) {
      const { panes } = net.hosts;
      try {
        if (!showsEmptyPrompt((await panes.read(session, { ansi: true })).text)) return false;
        await panes.type(session, text);
        return true;
      } catch (error) {
        if (error instanceof Refusal) return false;
        throw error;
      }
    },
    async inTranscript({ context: { transcript } }, ids) {
      const found = new Set<string>();
      let count = 0;
      for await (const { text } of transcript && ids.length > 0 ? linesBackwards(transcript) : []) {
        for (const id of ids) if (text.includes(id)) found.add(id);
        if (++count === linesSearched || found.size === ids.length) break;
      }
      return [...found];
    },
  };
}
