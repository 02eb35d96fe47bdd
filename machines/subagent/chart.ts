import { processKey } from "../agent.ts";
import type { Chart } from "../chart.ts";
import { subagentMachine } from "./machine.ts";
import type { SubagentContext, SubagentEffect, SubagentEvent, SubagentInput } from "./types.ts";

/** Outlives the subagent, so that its launcher can resume it by name. */
export const childKey = (parent: string, name: string): string => `child:${parent}:${name.toLowerCase()}`;

export const subagentChart: Chart<SubagentContext, SubagentEvent, SubagentEffect, SubagentInput> = {
  name: "subagent",
  machine: subagentMachine,
  bossEvents: { interrupt: "Stop it, so that it can be resumed", resume: "Start it again where it stopped" },
  describe: ({ context: { kind, name, workspace, tab, parent, task, process, transcript } }) => ({
    position: "subagent",
    kind,
    name,
    workspace,
    tab,
    parent,
    task,
    process,
    transcript,
    attention: null,
  }),
  keys: ({ context: { parent, name, process } }) => [childKey(parent, name), ...(process ? [processKey(process)] : [])],
  explain(code, { context: { name } }) {
    if (code === "not-ended")
      return `${name} has not ended. Steer it with boss_send, or stop it with subagent_interrupt.`;
    if (code === "already-ended") return `${name} has already ended. Continue it with subagent_resume.`;
    return `this process is not the current one of ${name}, and should exit.`;
  },
};
