import { type MemoryEntry, memoryLine } from "../../../machines/tower/memory.ts";
import type { memoryCommands } from "../../protocol/commands/memory.ts";
import { chooseWorkspace } from "../../tower/choose-workspace.ts";
import type { TowerServices } from "../../tower/services.ts";
import type { Handlers } from "../handler.ts";

const entryLine = (entry: MemoryEntry): string =>
  entry.state === "kept"
    ? memoryLine(entry)
    : `${memoryLine(entry)}\n  proposed, and not in force until the boss confirms it; cites: ${entry.cites?.gist}`;

const kept = (entry: MemoryEntry): string => `Kept ${memoryLine(entry)}`;

export function memoryHandlers({ towers, runs, memory }: TowerServices): Handlers<typeof memoryCommands> {
  return {
    memory: {
      async run({ input, caller }) {
        const tower = towers.known(await chooseWorkspace(towers, caller, input.workspace));
        return tower ? memory.withProposals(tower.id) : [];
      },
      text: (entries) => entries.map(entryLine).join("\n") || "Nothing yet. Add to it with: sb memory add <text>",
    },
    "memory.add": {
      async run({ input, caller, finish }) {
        const workspace = await chooseWorkspace(towers, caller, input.workspace);
        return finish(() => memory.add(towers.open(workspace), input.kind, input.text));
      },
      text: kept,
    },
    "memory.confirm": { run: ({ input }) => memory.confirm(input.id), text: kept },
    "memory.edit": { run: ({ input }) => memory.edit(input.id, input.text), text: kept },
    "memory.delete": { run: ({ input }) => memory.delete(input.id), text: (entry) => `Deleted ${memoryLine(entry)}` },
    "memory.propose": {
      run({ input: { text, kind, cites }, caller }) {
        const run = runs.permit(caller.actor, { type: text ? "proposeMemory" : "readMemory" });
        return text ? [memory.propose(run, kind, text, cites)] : memory.withProposals(run.context.desk);
      },
      text: (entries) => entries.map(entryLine).join("\n") || "Your memory is empty.",
    },
  };
}
