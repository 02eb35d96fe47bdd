import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";
import { takeTurn } from "../ui/use-turn.ts";

const margin = "2000px";
const observers = new WeakMap<Element, IntersectionObserver>();
const lookers = new WeakMap<Element, (entry: IntersectionObserverEntry) => void>();

/** One for a whole region, since each observer measures its region again in every frame. */
function observerOf(root: Element): IntersectionObserver {
  const tell = (entries: IntersectionObserverEntry[]): void => {
    for (const entry of entries) lookers.get(entry.target)?.(entry);
  };
  const observer = observers.get(root) ?? new IntersectionObserver(tell, { root, rootMargin: margin });
  observers.set(root, observer);
  return observer;
}

/**
 * While an element is far outside its scrolling region, this returns the height that it had. Rendering nothing at that
 * height keeps the document small, however much has been read. A jump brings many near at once, so they take turns.
 */
export function useParking(element: RefObject<HTMLElement>, isRendered: boolean, weight: number): number | null {
  const [height, setHeight] = useState<number | null>(null);
  useEffect(() => {
    const target = element.current;
    const root = target?.closest(".scroll");
    if (!target || !root) return;
    let giveUpTurn = (): void => {};
    let wasParked = false;
    lookers.set(target, ({ isIntersecting, boundingClientRect }) => {
      giveUpTurn();
      wasParked ||= !isIntersecting;
      if (!isIntersecting) setHeight(boundingClientRect.height);
      else if (wasParked) giveUpTurn = takeTurn(weight, () => setHeight(null), { lastFirst: true });
    });
    observerOf(root).observe(target);
    return () => {
      giveUpTurn();
      observerOf(root).unobserve(target);
    };
  }, [isRendered]);
  return height;
}
