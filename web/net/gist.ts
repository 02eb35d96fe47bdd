import { oneLine } from "../../machines/one-line.ts";

/** An item's first words, without the marks of Markdown, except in a command, where each one counts. */
export function gistOf(
  item: { kind?: string; text: string; questions?: readonly { text: string }[] },
  length?: number,
): string {
  const gist = oneLine(item.text || (item.questions?.[0]?.text ?? ""), length);
  return item.kind === "permission" ? gist : gist.replaceAll(/\*\*|`|^#+ /g, "");
}
