import type { Board } from "../../../actors/claims/board.ts";
import { maySee } from "../../../actors/link/in-project.ts";
import { viewOf } from "../../../actors/runtime/actor.ts";
import type { Runtime } from "../../../actors/runtime/runtime.ts";
import type { BoardLine } from "../../../machines/claims/board-line.ts";
import { workspaceName } from "../../../machines/hosts/workspace.ts";
import { oneLine } from "../../../machines/one-line.ts";
import { Refusal } from "../../../machines/refusal.ts";
import type { boardCommands } from "../../protocol/commands/board.ts";
import { age } from "../../protocol/glance.ts";
import type { Handlers } from "../handler.ts";
import { actorTable } from "../words.ts";
import { sessionOf } from "./session.ts";

function lineText({ name, duty, device, state, updatedAt, done, total, now, items }: BoardLine): string {
  const notes = [
    device && `a teammate's, on ${device}`,
    duty !== "coordinator" && duty,
    total > 0 && `${done}/${total} done`,
    state !== "current" && state.toUpperCase(),
    `${age(updatedAt)} ago`,
  ];
  const head = `${name} (${notes.filter(Boolean).join(", ")}): ${now || "no plan yet"}`;
  // A teammate's text was not scrubbed here, and must not pass for another line.
  return [oneLine(head, 400), ...items.map((item) => `  - ${oneLine(item, 160)}`)].join("\n");
}

function boardText(lines: BoardLine[]): string {
  const byWorkspace = Map.groupBy(lines, ({ workspace }) => workspace);
  const sections = [...byWorkspace].map(([workspace, own]) =>
    [...(byWorkspace.size > 1 ? [`# ${workspaceName(workspace)}`] : []), ...own.map(lineText)].join("\n"),
  );
  return sections.join("\n\n") || "The board is empty. Each main gets a line, from its todos.";
}

export function boardHandlers({ actors }: Runtime, board: Board): Handlers<typeof boardCommands> {
  return {
    "board.read": {
      run({ caller: { role, workspace, actor } }) {
        if (role === "boss" || role === "head") return board.read();
        return workspace
          ? board.read(workspace).filter(({ device, main }) => device || maySee(actors, actor?.id, main))
          : [];
      },
      text: boardText,
    },
    "board.set": {
      run({ input: { auto, clear, ...text }, caller }) {
        if (!caller.actor) throw new Refusal("usage", "only a main has a line. Type this as /boss in its pi.");
        return board.set(sessionOf(actors, caller), auto ? "auto" : clear ? "clear" : text);
      },
      text: (line) => (line ? lineText(line) : "Your line is off the board, until you set it or ask for auto."),
    },
    top: {
      run: () => actors.all().flatMap((actor) => (actor.about.position ? [viewOf(actor)] : [])),
      text: actorTable,
    },
  };
}
