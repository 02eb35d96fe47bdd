import "./markdown.css";
import MarkdownIt from "markdown-it";
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Button } from "./button.tsx";

/** More than this would keep the main thread too long, so the rest comes on request. */
const shownAtOnce = 12_000;

// Raw HTML is escaped, and an image is left as a link, so that a text can neither run nor load anything.
const parser = new MarkdownIt({ html: false, breaks: true }).disable("image");
parser.validateLink = (url) => /^https?:\/\//i.test(url);
parser.core.ruler.push("attributes", ({ tokens }) => {
  for (const token of tokens.flatMap((block) => [block, ...(block.children ?? [])])) {
    if (token.type === "link_open") token.attrs?.push(["target", "_blank"], ["rel", "noopener noreferrer"]);
    // The content security policy allows no style attribute.
    if (token.type === "th_open" || token.type === "td_open") token.attrs = null;
  }
});

/** The end of a `growing` text is what is being read, so that stays in sight, unformatted, beyond the limit. */
export function Markdown({ text, growing }: { text: string; growing?: boolean }): JSX.Element {
  const [limit, setLimit] = useState(shownAtOnce);
  const shown = text.slice(0, limit);
  const html = useMemo(() => parser.render(shown), [shown]);
  return (
    <>
      <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />
      {growing && text.length > limit && (
        <p class="markdown unformatted">
          {text.length > 2 * limit && "…\n"}
          {text.slice(limit).slice(-limit)}
        </p>
      )}
      {!growing && text.length > limit && <Button onClick={() => setLimit(limit * 3)}>Show more</Button>}
    </>
  );
}
