import { createAtom, useSelector } from "@xstate/store-preact";
import type { JSX } from "preact";
import { StatusMark, type Tone } from "./status.tsx";

interface Toast {
  id: number;
  text: string;
  tone: Tone;
  href?: string;
}

const toasts = createAtom<Toast[]>([]);
let count = 0;

/** A quiet notice in the corner. It takes no focus, and goes by itself or, unless it is bad news, with the next. */
export function toast(text: string, { tone = "good", href }: Partial<Pick<Toast, "tone" | "href">> = {}): void {
  const id = count++;
  toasts.set((shown) => [...shown.filter((it) => it.tone === "bad").slice(-2), { id, text, tone, href }]);
  setTimeout(() => toasts.set((shown) => shown.filter((it) => it.id !== id)), tone === "bad" ? 10_000 : 4000);
}

export function Toasts({ onlyProblems }: { onlyProblems: boolean }): JSX.Element {
  const shown = useSelector(toasts, (all) => all).filter(({ tone }) => tone === "bad" || !onlyProblems);
  return (
    <div class="toasts" role="status">
      {shown.map(({ id, text, tone, href }) => (
        <a key={id} class="toast" href={href}>
          <StatusMark tone={tone} />
          <span>{text}</span>
        </a>
      ))}
    </div>
  );
}
