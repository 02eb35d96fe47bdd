import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { deliveryOf, theNet } from "../../machines/message.ts";
import { resumeText } from "../../machines/subagent/texts.ts";
import { parseLine } from "../../src/transcript/parse-line.ts";
import { lastWords, readTranscriptPage } from "../../src/transcript/read-page.ts";

test("pages give each entry once, across read chunks, and skip a line that a death cut short; last words end at a resume", async () => {
  const folder = mkdtempSync(join(tmpdir(), "sb-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, "session.jsonl");
  const texts = Array.from({ length: 7 }, (_, index) => `${index}${"語".repeat(index * 5000)}`);
  const lines = texts.map((content) => JSON.stringify({ type: "message", message: { role: "assistant", content } }));
  writeFileSync(file, `${lines.join("\n")}\n${lines[1].slice(0, 100)}`);

  const read = [];
  for (let before = Number.POSITIVE_INFINITY; before !== null; ) {
    const page = await readTranscriptPage(file, 3, before);
    read.unshift(...page.entries.map(({ text }) => text));
    before = page.before;
  }
  expect(read).toEqual(texts);
  expect(await lastWords(file)).toBe(texts.at(-1));
  const { content } = deliveryOf({ id: "m-1", kind: "notice", from: theNet, text: resumeText });
  appendFileSync(
    file,
    `\n${JSON.stringify({ type: "custom_message", customType: "straw-boss", display: true, content })}\n`,
  );
  expect(await lastWords(file)).toBe("");
  expect(await readTranscriptPage(join(folder, "absent"), 3)).toEqual({ entries: [], before: null });
});

test("in Claude Code's transcript, a message that woke it shows once, and as the net's", () => {
  const { content } = deliveryOf({ id: "m-1", kind: "notice", from: theNet, text: "Go on" });
  const head = "<task-notification>\n<summary>Stop hook feedback</summary>\n</task-notification>";
  const wrapped = `${head}\n<system-reminder>\nStop hook blocking error from command "Stop": ${content}\n</system-reminder>`;
  const read = (line, text = wrapped) =>
    parseLine({ text: JSON.stringify({ ...line, message: { role: "user", content: text } }), offset: 0 });
  const notification = { type: "user", origin: { kind: "task-notification" } };
  expect(read(notification)).toMatchObject([{ role: "net", text: content }]);
  expect(read(notification, head)).toMatchObject([{ role: "note", text: head }]);
  const quotedByOtherHook = wrapped.replace('"Stop": ', '"Stop": failed test "a": ');
  expect(read(notification, quotedByOtherHook)).toMatchObject([{ role: "note" }]);
  expect(read({ type: "user", origin: { kind: "human" } })).toMatchObject([{ role: "user" }]);
  expect(read({ type: "api-request-blob" })).toEqual([]);
});
