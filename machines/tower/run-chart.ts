import { processKey } from "../agent.ts";
import type { Chart } from "../chart.ts";
import { described } from "../describe.ts";
import { runMachine } from "./run-machine.ts";
import type { RunContext, RunEffect, RunEvent, RunInput } from "./run-types.ts";

export const runIsOver = "this run is over. Stop here.";

const explanations: Readonly<Record<string, string>> = {
  "run-over": runIsOver,
  "no-alarm": "a run for a teammate cannot wake the tower. Call tower_done again, without wakeAfter.",
  "memory-closed": "this run acts on a teammate's request, so the memory is closed to it.",
  "is-box": "a box does not pass work on to other boxes. Answer with tower_reply.",
};

export const runChart: Chart<RunContext, RunEvent, RunEffect, RunInput> = {
  name: "run",
  machine: runMachine,
  bossEvents: { interrupt: "End it" },
  describe: ({ context: { kind, desk, deskName, workspace, process, transcript, peer } }) =>
    described({
      kind: kind ?? "spare",
      name: kind ? `${deskName} ${kind} run` : "spare run",
      workspace: workspace ?? null,
      parent: desk ?? null,
      actsFor: desk ?? null,
      peer,
      process,
      transcript: transcript ?? null,
    }),
  keys: ({ context: { process } }) => (process ? [processKey(process)] : []),
  explain(code, _, event) {
    if (code === "reply-owed" && event.type === "done")
      return `a reply is still owed. Answer, then call tower_done again:\n${event.facts.owed.join("\n")}`;
    return explanations[code] ?? "this process has no run, and should exit.";
  },
};
