import type { RefObject } from "preact";
import { useEffect, useState } from "preact/hooks";

const margin = "2000px";

/**
 * While an element is far outside its scrolling region, this returns the height that it had. Rendering nothing at that
 * height keeps the document small, however much has been read.
 */
export function useParking(element: RefObject<HTMLElement>, isRendered: boolean): number | null {
  const [height, setHeight] = useState<number | null>(null);
  useEffect(() => {
    if (!element.current) return;
    const look = (entries: IntersectionObserverEntry[]): void => {
      const latest = entries.at(-1);
      if (latest) setHeight(latest.isIntersecting ? null : latest.boundingClientRect.height);
    };
    const observer = new IntersectionObserver(look, { root: element.current.closest(".scroll"), rootMargin: margin });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [isRendered]);
  return height;
}
