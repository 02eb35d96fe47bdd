import { useEffect, useState } from "preact/hooks";
import { actorsNow, onSteps } from "../net/net-store.ts";

/** A number for `useQuery` that changes when an actor of these charts (or of any) steps, at most once in `pauseMs`. */
export function useVersion(charts: readonly string[] | "any", pauseMs = 100): number {
  const [version, setVersion] = useState(0);
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const bump = (): void => {
      timer = undefined;
      setVersion((count) => count + 1);
    };
    const stop = onSteps((steps) => {
      const matters =
        charts === "any" || steps.some(({ actor }) => charts.includes(actorsNow().get(actor)?.chart ?? ""));
      if (matters) timer ??= setTimeout(bump, pauseMs);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, []);
  return version;
}
