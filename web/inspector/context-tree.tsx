import type { JSX } from "preact";
import { useState } from "preact/hooks";

function Entry({ name, value }: { name: string; value: unknown }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const size = typeof value === "object" && value !== null ? Object.keys(value).length : 0;
  if (size === 0) {
    return (
      <div>
        <span class="muted">{name}</span> {JSON.stringify(value)}
      </div>
    );
  }
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class="muted">{name}</span> {Array.isArray(value) ? `[${size}]` : "{…}"}
      </summary>
      {isOpen && <ContextTree value={value} />}
    </details>
  );
}

/** JSON data, with lists and objects folded. */
export function ContextTree({ value }: { value: unknown }): JSX.Element {
  return (
    <div class="context mono">
      {Object.entries(value ?? {}).map(([name, inner]) => (
        <Entry key={name} name={name} value={inner} />
      ))}
    </div>
  );
}
