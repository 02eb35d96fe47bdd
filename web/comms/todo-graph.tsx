import type { JSX } from "preact";
import { graphOf, isOpen, type Todo } from "../../machines/session/todos.ts";
import type { Status } from "../net/status.ts";
import { StatusMark } from "../ui/status.tsx";

const rowHeight = 42;
const widestGraph = 96;

interface Spot {
  todo: Todo;
  row: number;
  lane: number;
}

/** Each todo below its blockers. One that blocks others keeps its lane down to the last of them, as in `git log --graph`. */
function spotsOf(todos: readonly Todo[]): Map<number, Spot> {
  const byId = new Map(todos.map((todo) => [todo.id, todo]));
  const seen = new Set<number>();
  const withBlockers = (id: number): Todo[] => {
    const todo = byId.get(id);
    if (!todo || seen.has(id)) return [];
    seen.add(id);
    return [...todo.blockedBy.flatMap(withBlockers), todo];
  };
  const ordered = todos.flatMap(({ id }) => withBlockers(id));
  const takenUntil: number[] = [];
  return new Map(
    ordered.map((todo, row) => {
      const free = takenUntil.findIndex((last) => last <= row);
      const lane = free < 0 ? takenUntil.length : free;
      takenUntil[lane] = ordered.findLastIndex(({ blockedBy }) => blockedBy.includes(todo.id));
      return [todo.id, { todo, row, lane }];
    }),
  );
}

function statusOf(todo: Todo, blockers: Spot[]): Status {
  if (!isOpen(todo)) return { word: "completed", tone: "good" };
  if (todo.status === "in_progress") return { word: "in progress", tone: "busy" };
  const open = blockers.filter((blocker) => isOpen(blocker.todo)).map((blocker) => `#${blocker.todo.id}`);
  return open.length > 0 ? { word: `after ${open.join(", ")}`, tone: "paused" } : { word: "ready", tone: "rest" };
}

export function TodoGraph({ todos }: { todos: readonly Todo[] }): JSX.Element {
  const spots = spotsOf(todos);
  const lanes = Math.max(...[...spots.values()].map(({ lane }) => lane)) + 1;
  const laneWidth = Math.min(16, widestGraph / lanes);
  const blockersOf = ({ todo }: Spot): Spot[] => todo.blockedBy.flatMap((id) => spots.get(id) ?? []);
  const link = (from: Spot, to: Spot): string => {
    const [x, y] = [from.lane * laneWidth + 7, from.row * rowHeight + 12];
    const [endX, endY] = [to.lane * laneWidth + 7, to.row * rowHeight + 12];
    return `M${x} ${y}V${endY - 30}C${x} ${endY - 14} ${endX} ${endY - 24} ${endX} ${endY - 6}`;
  };
  return (
    <div class="todos">
      <svg aria-hidden="true">
        <path d={[...spots.values()].flatMap((to) => blockersOf(to).map((from) => link(from, to))).join("")} />
      </svg>
      <ol>
        {[...spots.values()].map((spot) => {
          const { id, subject, description, owner } = spot.todo;
          const { word, tone } = statusOf(spot.todo, blockersOf(spot));
          const style = { height: `${rowHeight}px`, paddingLeft: `${lanes * laneWidth + 8}px` };
          return (
            <li key={id} style={style} title={[subject, description].join("\n").trim()}>
              <span class="todo-mark" style={{ left: `${spot.lane * laneWidth}px` }}>
                <StatusMark tone={tone} />
              </span>
              <div class="clip">{subject}</div>
              <div class="clip muted">{[`#${id}`, word, owner, graphOf(spot.todo)].filter(Boolean).join(" · ")}</div>
            </li>
          );
        })}
      </ol>
    </div>
  );
}
