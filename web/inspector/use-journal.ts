import { useEffect, useState } from "preact/hooks";
import type { Step } from "../../machines/actor-view.ts";
import { run } from "../net/commands.ts";
import { client, whileOnline } from "../net/connection.ts";
import { onSteps } from "../net/net-store.ts";

const pageSize = 200;
/** A journal that is left open grows no further than this; the oldest rows can be fetched again. */
const keptLive = 5000;

export interface Journal {
  /** Oldest first, without gaps. */
  steps: Step[];
  /** The server has sent the latest rows, which may be none. */
  loaded: boolean;
  /** Null once the first row is here, or the server keeps no older one. */
  loadOlder: (() => Promise<void>) | null;
}

/** An actor's latest journal rows, and each new one. */
export function useJournal(who: string): Journal {
  const [steps, setSteps] = useState<Step[]>([]);
  const [loaded, setLoaded] = useState(false);
  const [isWhole, setWhole] = useState(false);
  useEffect(
    () =>
      whileOnline(async (signal) => {
        const stop = onSteps((all) => {
          const own = all.filter(({ actor }) => actor === who);
          if (own.length === 0) return;
          setSteps((held) => [...held, ...own.filter(({ seq }) => seq > (held.at(-1)?.seq ?? 0))].slice(-keptLive));
        });
        signal.addEventListener("abort", stop);
        const latest = await client.request("actor.log", { who, limit: pageSize }, { signal }).catch(() => null);
        if (!latest) return;
        setLoaded(true);
        setWhole(false);
        setSteps((held) => [...latest, ...held.filter(({ seq }) => seq > (latest.at(-1)?.seq ?? 0))]);
      }),
    [who],
  );
  const from = steps[0]?.previous;
  const loadOlder = async (): Promise<void> => {
    const older = await run("actor.log", { who, from, limit: pageSize });
    setWhole(older.length < pageSize);
    setSteps((held) => (held[0]?.previous === from ? [...older, ...held] : held));
  };
  return { steps, loaded, loadOlder: from && !isWhole ? loadOlder : null };
}
