import { useReducer } from "preact/hooks";

type Change = string | ((draft: string) => string);

const drafts = new Map<string, string>();

/** Text that outlives the view, a lost connection and a reload of the tab. */
export function useDraft(key: string): [string, (change: Change) => void] {
  const [, redraw] = useReducer((count: number, _: null) => count + 1, 0);
  const storageKey = `sb.draft.${key}`;
  const read = (): string => drafts.get(key) ?? sessionStorage.getItem(storageKey) ?? "";
  const set = (change: Change): void => {
    const text = typeof change === "string" ? change : change(read());
    drafts.set(key, text);
    redraw(null);
    try {
      sessionStorage.setItem(storageKey, text);
    } catch {
      // The storage is full, so this draft lasts only until a reload.
    }
  };
  return [read(), set];
}
