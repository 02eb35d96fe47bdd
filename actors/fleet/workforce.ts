import type { Actor } from "../runtime/actor.ts";
import type { Runtime } from "../runtime/runtime.ts";

const known = new WeakMap<object, boolean>();

/** Each chart that has a pi calls that state `working`. A tower's run that was `nudged` is at work again. */
export function isWorking({ configuration, about }: Actor): boolean {
  if (!about.process) return false;
  if (!known.has(configuration)) {
    known.set(
      configuration,
      configuration.leaves.some((path) => /\.(working|nudged)(\.|$)/.test(path)),
    );
  }
  return known.get(configuration) === true;
}

/** Whether it is Claude Code, which has no extension of ours, and another kind of session file. */
export const isClaude = ({ context }: Actor): boolean => (context as { program?: string }).program === "claude";

/** Calls back, inside the transaction, when an agent starts or stops working. */
export function onWorkChange(runtime: Runtime, listener: (agent: Actor, working: boolean) => void): void {
  runtime.onAnyStep(({ before, actor }) => {
    const working = isWorking(actor);
    if (working !== (before !== undefined && isWorking(before))) listener(actor, working);
  });
}

/** As the boss's Escape would. A subagent can be resumed afterwards. */
export function interrupt(runtime: Runtime, id: string): void {
  const agent = runtime.actors.get(id);
  if (agent && !agent.ended && "interrupt" in agent.chart.bossEvents) runtime.tellAny(id, { type: "interrupt" });
}
