import { useRef } from "preact/hooks";
import type { QueueItem } from "../../../machines/queue/item.ts";

/**
 * The waiting items without the one that was last marked as done. An answer can be confirmed before the queue has
 * dropped its item, which must not come up again meanwhile.
 */
export function useUnanswered(waiting: QueueItem[]): [QueueItem[], (id: string | undefined) => void] {
  const done = useRef<string | undefined>(undefined);
  if (!waiting.some(({ id }) => id === done.current)) done.current = undefined;
  const markDone = (id: string | undefined): void => {
    done.current = id;
  };
  return [waiting.filter(({ id }) => id !== done.current), markDone];
}
