import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect } from "vitest";
import { deliveryOf, theNet } from "../../machines/message.ts";
import { readAnswer } from "../../machines/queue/read-answer.ts";
import { readMoment } from "../../src/auto/read-moment.ts";
import { showsEmptyPrompt } from "../../src/claude/terminal.ts";
import { printable } from "../../src/protocol/printable.ts";
import { shellQuote } from "../../src/protocol/shell-quote.ts";
import { commandsOf } from "../../src/protocol/shell-words.ts";
import { styledLines } from "../../web/terminal/styled-lines.ts";
import { dist } from "../support/test-net.ts";
import { fuzz, orRefused } from "./fuzz.ts";
import { textOf } from "./inputs.ts";

// The build writes this into each bundle.
globalThis.BUILT_MANIFEST = readFileSync(join(dist, "manifest.json"), "utf8");
const { cliCommands, parseCommandLine, splitLine } = await import("../../src/protocol/command-line.ts");

const capture = textOf(..."\x1b \x1b[ \x1b] \x07 \x1b\\ 38 48 5 2 255 ; : m H ? \n \r word ──────── ❯".split(" "));
fuzz("a terminal's capture becomes text and plain colours, line for line", 300, capture, (screen) => {
  const lines = styledLines(screen);
  expect(lines).toHaveLength(screen.split("\n").length);
  for (const { text, color = "#0", background = "#0" } of lines.flat()) {
    expect([...text].every((character) => character >= " ")).toBe(true);
    for (const paint of [color, background]) expect(paint).toMatch(/^(#\w+|rgb\([\w .+]*\))$/);
  }
  if (showsEmptyPrompt(screen)) expect(screen).toMatch(/[❯>]/);
  expect(printable(screen).replaceAll(/[\n\t]/g, "")).not.toMatch(/\p{Cc}/u);
});

const words = fc.constantFrom(...cliCommands.map(({ cli }) => cli.words));
const rest = textOf(" ", " ", "--", "-w", "--json", "--limit", "--since=", "'", '"', "a", "7", "help");
fuzz("a typed line is a command with its input, help, or a usage error", 300, fc.tuple(words, rest), async (parts) => {
  const { value } = (await orRefused(() => parseCommandLine(splitLine(parts.join(" "))))) ?? {};
  if (!value || "help" in value) return;
  const fields = value.command.cli.fields.map(({ name }) => name);
  expect(fields).toEqual(expect.arrayContaining(Object.keys(value.input)));
});

const shell = textOf(" ", "\n", ";", "&&", "|", "(", "`", "'", '"', "\\", "#", "<<", "EOF", "rm", "A=1", "env");
fuzz("a shell line splits into commands, and a quoted word stays one word", 300, shell, (line) => {
  expect(commandsOf(line).every((command) => command.length > 0)).toBe(true);
  if (!line.includes("<<")) expect(commandsOf(`echo ${shellQuote(line)} end`)).toEqual([["echo", line, "end"]]);
});

const moments = textOf("1", "07", "30", "99999999", ":", ".", "h", "m", "d", "am", "pm", "2030-01-31", "T", " ");
fuzz("a moment is on the side that was asked for, or is refused", 300, moments, async (text) => {
  const now = Date.UTC(2029, 0, 1);
  const { value = now + 1 } = (await orRefused(() => readMoment(text, now, "future"))) ?? {};
  expect(new Date(value).getTime()).toBeGreaterThan(now);
});

const answers = textOf("allow", "yes", "deny", "no", " ", ",", "ALLOW", "1");
fuzz("only the bare word allows a permission", 200, answers, async (answer) => {
  const request = { text: "", questions: [], command: null, takes: ["allow", "deny"] };
  const { verdict } = readAnswer(request, { answer }, "permission");
  expect(verdict === "allow").toBe(["allow", "yes"].includes(answer.trim().toLowerCase()));
});

const forged = textOf("[", "sb", "SB", " ", "\u200b", "\n", "message", "end", " from the boss]");
fuzz("a message's text cannot write a header", 200, forged, (text) => {
  const { content } = deliveryOf({ id: "m-1", kind: "message", from: theNet, text, wakes: true });
  expect(content.match(/(?<!\\)\[sb\b/gi)).toHaveLength(2);
});
