import { useEffect, useRef, useState } from "preact/hooks";

/** Follows a value, but changes at most once in `pauseMs`. */
export function useCalm<Value>(value: Value, pauseMs: number): Value {
  const [shown, show] = useState(value);
  const pending = useRef<{ value: Value; timer?: ReturnType<typeof setTimeout> }>({ value }).current;
  pending.value = value;
  if (value !== shown) {
    pending.timer ??= setTimeout(() => {
      pending.timer = undefined;
      show(pending.value);
    }, pauseMs);
  }
  useEffect(() => () => clearTimeout(pending.timer), []);
  return shown;
}
