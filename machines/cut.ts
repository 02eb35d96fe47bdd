/** The text, or its first `length` characters and a mark. No character is left in halves. */
export const cut = (text: string, length: number, mark: string): string =>
  text.length > length ? text.slice(0, length).toWellFormed() + mark : text;
