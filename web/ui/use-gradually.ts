import { useEffect, useState } from "preact/hooks";

/** How many of `total` things to render: `step` more in each frame, so that no one task is long. */
export function useGradually(total: number, step: number): number {
  const [count, setCount] = useState(step);
  useEffect(() => {
    if (count < total) setCount(count + step);
  }, [count, total]);
  return count;
}
