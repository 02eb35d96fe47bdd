import type { ComponentChildren, JSX } from "preact";

export type Tone = "busy" | "leading" | "rest" | "attention" | "paused" | "good" | "bad" | "ended";

/**
 * Each tone has a shape of its own, so that none depends on colour. Those without a path are backgrounds: agents
 * change among them all the time, and that way a change needs no layout.
 */
const marks: Partial<Record<Tone, string>> = {
  attention: "M7 4v3.4M7 9.9v.1",
  paused: "M5.7 5v4M8.3 5v4",
  good: "m4.6 7.2 1.7 1.7 3.1-3.6",
  bad: "m5 5 4 4M9 5 5 9",
  ended: "M4.8 7h4.4",
};

export function StatusMark({ tone, label }: { tone: Tone; label?: string }): JSX.Element {
  const shared = { class: "mark", "data-tone": tone, role: "img", "aria-label": label, "aria-hidden": !label } as const;
  if (!marks[tone]) return <span {...shared} />;
  return (
    // biome-ignore lint/a11y/noSvgWithoutTitle: it has a label, or is hidden
    <svg {...shared} viewBox="0 0 14 14">
      <circle cx="7" cy="7" r="5.7" />
      <path d={marks[tone]} />
    </svg>
  );
}

export function StatusLabel({ tone, word }: { tone: Tone; word: string }): JSX.Element {
  return (
    <span class="status" data-tone={tone}>
      <StatusMark tone={tone} />
      {word}
    </span>
  );
}

export function Badge({ tone, children }: { tone?: Tone; children: ComponentChildren }): JSX.Element {
  return (
    <span class="badge" data-tone={tone}>
      {children}
    </span>
  );
}
