import { createStore, useSelector } from "@xstate/store-preact";
import type { ActorView, Step } from "../../machines/actor-view.ts";
import type { NetChange } from "../../src/protocol/commands/actor.ts";
import { hasUrgentNews } from "../../src/protocol/glance.ts";
import { follow } from "./commands.ts";
import { inFrames } from "./in-frames.ts";
import { meetWorkspaces } from "./workspace-names.ts";

export type Actors = ReadonlyMap<string, ActorView>;

interface NetState {
  /** Every living actor, of any chart, and those that ended a short while ago. */
  actors: Actors;
  loaded: boolean;
}

/** An actor that ends stays in sight this long, so that nothing vanishes under the eye. */
const lingerMs = 120_000;

/** Every turn of every agent closes a queue item, so these stay only until the next change. */
const isClosedItem = ({ chart, ended }: ActorView): boolean => ended && chart === "item";

export const netStore = createStore({
  context: { actors: new Map(), loaded: false } as NetState,
  on: {
    changed: (state, { changes, afresh }: { changes: NetChange[]; afresh: boolean }) => {
      const next = new Map(afresh ? [] : state.actors);
      for (const actor of next.values()) if (isClosedItem(actor)) next.delete(actor.id);
      for (const { actors, gone = [] } of changes) {
        for (const id of gone) next.delete(id);
        for (const actor of actors) next.set(actor.id, actor);
      }
      return { actors: next, loaded: true };
    },
    swept: (state, { before }: { before: number }) => {
      const kept = [...state.actors].filter(([, { ended, since }]) => !ended || since > before);
      return kept.length === state.actors.size ? state : { ...state, actors: new Map(kept) };
    },
  },
});

/** `afresh` marks the start of a connection, before which rows may have been missed. */
type StepListener = (steps: Step[], afresh: boolean) => void;

const stepListeners = new Set<StepListener>();

/** Hears journal rows as they are committed, after the store has their actors. Returns a function that stops. */
export function onSteps(listener: StepListener): () => void {
  stepListeners.add(listener);
  return () => stepListeners.delete(listener);
}

export const actorsNow = (): Actors => netStore.getSnapshot().context.actors;
export const useActors = (): Actors => useSelector(netStore, ({ context }) => context.actors);
/** Whether a box has been online in one of this computer's teams. */
export const useHasBox = (): boolean =>
  useSelector(netStore, ({ context }) => [...context.actors.values()].some(({ chart }) => chart === "operate-box"));
export const useNetLoaded = (): boolean => useSelector(netStore, ({ context }) => context.loaded);
export const useActor = (id: string | null): ActorView | undefined =>
  useSelector(netStore, ({ context }) => context.actors.get(id ?? ""));

export function watchNet(): void {
  const apply = inFrames<NetChange>((changes, afresh) => {
    for (const { actors } of changes) meetWorkspaces(actors.map(({ workspace }) => workspace));
    netStore.trigger.changed({ changes, afresh });
    const steps = changes.flatMap((change) => change.steps);
    for (const listener of stepListeners) listener(steps, afresh);
  }, hasUrgentNews);
  follow("net.watch", {}, apply);
  setInterval(() => netStore.trigger.swept({ before: Date.now() - lingerMs }), lingerMs / 4);
}
