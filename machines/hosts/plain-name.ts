import { oneLine } from "../one-line.ts";

/** Any text as a name that is fit for headers, lists and tab labels. */
export const plainName = (text: string, fallback: string): string =>
  oneLine(text.slice(0, 400).replaceAll(/[[\]\p{Bidi_Control}]/gu, ""), 48) || fallback;
