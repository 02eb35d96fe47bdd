import { useLayoutEffect, useRef } from "preact/hooks";

/** A view's own keys. They rest while the boss types, and while a dialog is open. */
export function useKeys(handlers: Readonly<Record<string, () => void>>): void {
  const latest = useRef(handlers);
  latest.current = handlers;
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, target, defaultPrevented, ctrlKey, metaKey, altKey } = event;
      const owners =
        key === "Enter" ? "input, textarea, dialog, button, a, summary" : "input, textarea, select, dialog";
      if (defaultPrevented || ctrlKey || metaKey || altKey || (target as Element).closest(owners)) return;
      latest.current[key]?.();
    };
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
}
