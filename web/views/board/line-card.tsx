import "./board.css";
import type { ComponentChildren, JSX } from "preact";
import { StatusMark } from "../../ui/status.tsx";

interface LineProps {
  name: ComponentChildren;
  now: string;
  items: readonly string[];
  /** Stale, or ended. */
  faded: boolean;
  /** Labels at the end of its head. */
  labels: ComponentChildren;
  children?: ComponentChildren;
}

/** One main's line, ours or a teammate's. */
export function LineCard({ name, now, items, faded, labels, children }: LineProps): JSX.Element {
  return (
    <li class="card board-line words" data-faded={faded}>
      <div class="inline">
        <strong class="grow clip">{name}</strong>
        {labels}
      </div>
      <p class={now ? "board-now" : "muted"}>{now || "No plan yet"}</p>
      <ul>
        {items.map((item, index) => (
          <li key={index}>
            <StatusMark tone="rest" />
            {item}
          </li>
        ))}
      </ul>
      {children}
    </li>
  );
}
