import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { printable } from "../../src/protocol/printable.ts";
import { Button } from "./button.tsx";

const linesAtOnce = 300;
const kinds: Readonly<Record<string, string>> = { "+": "added", "-": "removed", "@": "hunk" };

/** Lines that start with `+`, `-` or `@@`, as in a unified diff. Controls are shown, so that none can reorder a line. */
export function DiffText({ text }: { text: string }): JSX.Element {
  const [limit, setLimit] = useState(linesAtOnce);
  const lines = text.replace(/\n$/, "").split("\n", limit + 1);
  return (
    <>
      <pre class="diff">
        {lines.slice(0, limit).map((line, index) => (
          <span key={index} class={kinds[line[0] ?? ""]}>
            {printable(line.replace(/\r$/, "")) || " "}
          </span>
        ))}
      </pre>
      {lines.length > limit && <Button onClick={() => setLimit(limit + linesAtOnce)}>Show more lines</Button>}
    </>
  );
}
