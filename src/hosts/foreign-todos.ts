import * as z from "zod";
import { applyChange, maxTodos, type Plan, type Todo, todoStatuses } from "../../machines/session/todos.ts";
import { orJson } from "../protocol/fields.ts";

const ids = orJson(z.array(z.int())).optional().catch(undefined);

/** A task or a call of another package's tool. What does not fit is left out, since that tool is the judge of it. */
const foreignFields = z.object({
  action: z.string().optional(),
  id: z.int().optional(),
  subject: z.string().optional(),
  status: z.string().optional(),
  owner: z.string().optional(),
  blockedBy: ids,
  addBlockedBy: ids,
  removeBlockedBy: ids,
  metadata: orJson(z.record(z.string(), z.unknown())).optional().catch(undefined),
});

type Foreign = z.output<typeof foreignFields>;

/** The journal keeps only what the gate and the views read. */
function merged(
  todo: Todo,
  { subject, status, owner, blockedBy, addBlockedBy = [], removeBlockedBy = [], metadata = {} }: Foreign,
): Todo {
  const kept = Object.entries(metadata).filter(
    ([key, value]) => /^(graph|anchor)$/i.test(key) && String(value).length < 300,
  );
  return {
    ...todo,
    ...(subject && { subject: subject.slice(0, 300) }),
    ...(owner && { owner: owner.slice(0, 64) }),
    status: todoStatuses.find((known) => known === status) ?? todo.status,
    blockedBy: [...(blockedBy ?? todo.blockedBy), ...addBlockedBy].filter((id) => !removeBlockedBy.includes(id)),
    metadata: { ...todo.metadata, ...Object.fromEntries(kept) },
  };
}

const blank = (id: number): Todo => ({ id, subject: "", status: "pending", blockedBy: [], metadata: {} });

function afterCall(plan: Plan, call: Foreign): Plan {
  const { todos, nextTodo } = plan;
  const { action, id = 0, status } = call;
  if (action === "create") return { todos: [...todos, merged(blank(nextTodo), call)], nextTodo: nextTodo + 1 };
  if (action === "clear") return applyChange(plan, { action });
  if (action === "delete" || status === "deleted") return applyChange(plan, { action: "delete", id });
  return action === "update"
    ? { todos: todos.map((todo) => (todo.id === id ? merged(todo, call) : todo)), nextTodo }
    : plan;
}

/** Another package's list as it will be once the calls that pi has vetted, and not yet run, have run. */
export function foreignPlan(tasks: readonly unknown[], pending: readonly unknown[]): Todo[] {
  const read = (list: readonly unknown[]): Foreign[] =>
    list.flatMap((item) => foreignFields.safeParse(item).data ?? []);
  const all = read(tasks);
  const stored = all.flatMap((task) => (task.id && task.status !== "deleted" ? merged(blank(task.id), task) : []));
  const nextTodo = all.reduce((most, { id = 0 }) => Math.max(most, id), 0) + 1;
  const { todos } = read(pending).reduce(afterCall, { todos: stored, nextTodo });
  return (todos.length > maxTodos ? todos.filter(({ status }) => status !== "completed") : todos).slice(-maxTodos);
}
