/** The start of a text as a single line, for lists and labels. */
export function oneLine(text: string, length = 120): string {
  const line = text
    .slice(0, length * 8)
    .replaceAll(/[\s\p{Cc}]+/gu, " ")
    .trim();
  return line.length > length ? `${line.slice(0, length - 1).toWellFormed()}…` : line;
}
