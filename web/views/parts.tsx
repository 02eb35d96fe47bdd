import "./views.css";
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../ui/icon.tsx";
import type { Tone } from "../ui/status.tsx";

interface EntryProps {
  /** A mark or an icon. */
  lead?: ComponentChildren;
  title: ComponentChildren;
  detail?: ComponentChildren;
  /** Labels and buttons at its end. On a phone they move below. */
  children?: ComponentChildren;
}

/** A row of a list. */
export function Entry({ lead, title, detail, children }: EntryProps): JSX.Element {
  return (
    <li class="row entry">
      <div class="entry-main">
        {lead}
        <div class="grow words">
          <div>{title}</div>
          {detail && <div class="muted small">{detail}</div>}
        </div>
      </div>
      <div class="inline at-end">{children}</div>
    </li>
  );
}

interface RowsProps<Item> {
  items: readonly Item[];
  /** What to say in place of an empty list. */
  none?: string;
  atOnce?: number;
  /** The class of the list. */
  look?: string;
  children(item: Item, index: number): ComponentChildren;
}

/** A list that shows a long one a part at a time. */
export function Rows<Item>({ items, none, atOnce = 40, look = "list", children }: RowsProps<Item>): JSX.Element | null {
  const [limit, setLimit] = useState(atOnce);
  if (items.length === 0) return none ? <p class="none">{none}</p> : null;
  return (
    <ul class={look}>
      {items.slice(0, limit).map(children)}
      {items.length > limit && (
        <li>
          <button type="button" class="row more" onClick={() => setLimit(limit + 40)}>
            Show more ({items.length - limit})
          </button>
        </li>
      )}
    </ul>
  );
}

/** Its content is made, and so loaded, only while it is open. */
export function Fold(props: { title: ComponentChildren; open?: boolean; children: ComponentChildren }): JSX.Element {
  const [open, setOpen] = useState(props.open ?? false);
  return (
    <details class="folded" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="right" />
        {props.title}
      </summary>
      {open && props.children}
    </details>
  );
}

/** A share of a whole. The figure always stands beside it, so it is hidden from screen readers. */
export function Meter({ share, tone = "busy" }: { share: number; tone?: Tone }): JSX.Element {
  return (
    <svg class="meter" data-tone={tone} aria-hidden="true">
      <rect width={`${Math.min(1, share || 0) * 100}%`} height="100%" rx="2" />
    </svg>
  );
}

export function Figures({ figures }: { figures: readonly (readonly [string, string | number])[] }): JSX.Element {
  return (
    <dl class="figures">
      {figures.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
