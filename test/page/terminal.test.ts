import { expect, test } from "vitest";
import { bytesOf } from "../../web/terminal/key-bytes.ts";
import { styledLines } from "../../web/terminal/styled-lines.ts";

test("a screen keeps its colours across rows, and loses every other control sequence", () => {
  const link = "\x1b]8;;https://example.org\x1b\\link\x1b]8;;\x1b\\";
  expect(styledLines(`\x1b[1;38;2;1;2;3ma\nb\x1b[22;48;5;196mc\x1b[m\x1b[2J${link}\x1b[38:2::4:5:6md\r`)).toEqual([
    [{ text: "a", bold: true, color: "rgb(1 2 3)" }],
    [
      { text: "b", bold: true, color: "rgb(1 2 3)" },
      { text: "c", bold: false, dim: false, color: "rgb(1 2 3)", background: "rgb(255 0 0)" },
      { text: "link" },
      { text: "d", color: "rgb(4 5 6)" },
    ],
  ]);
});

test.each([
  [{ key: "c", ctrlKey: true }, "\x03"],
  [{ key: "b", altKey: true }, "\x1bb"],
  [{ key: "ArrowLeft", ctrlKey: true }, "\x1b[1;5D"],
  [{ key: "Tab", shiftKey: true }, "\x1b[Z"],
  [{ key: "Backspace", ctrlKey: true }, "\x17"],
  [{ key: "a" }, null],
  [{ key: "v", ctrlKey: true }, null],
  [{ key: "q", ctrlKey: true, altKey: true }, null],
])("the key %o sends %j", (key, bytes) => expect(bytesOf(key)).toBe(bytes));
