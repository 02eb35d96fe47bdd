import { useMemo, useRef } from "preact/hooks";
import type { Step } from "../../machines/actor-view.ts";
import { undone } from "../../machines/context-change.ts";
import { useQuery } from "../net/commands.ts";

export interface PastContext {
  step: Step;
  /** As that step left it. */
  context: unknown;
}

/** An actor's context after one of its `steps`: the present one, with the later steps undone. */
export function useContextAt(who: string, steps: Step[], step: Step | undefined): PastContext | undefined {
  const lastChange = steps.findLast(({ was }) => was)?.seq ?? 0;
  const { data: now } = useQuery("actor.show", { who }, lastChange);
  const known = useRef<PastContext | undefined>(undefined);
  // The answer and the journal come apart. While one is ahead of the other, what was last worked out stays.
  const areInStep = now && now.seq >= lastChange && now.seq <= (steps.at(-1)?.seq ?? 0);
  useMemo(() => {
    if (!areInStep || !step) return;
    const later = steps.filter(({ seq }) => seq > step.seq);
    known.current = { step, context: later.reduceRight((context, { was }) => undone(context, was), now.context) };
  }, [areInStep, now, step]);
  return known.current;
}
